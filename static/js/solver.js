// Solves a linear or mixed-integer program with HiGHS, in the page's worker and under Node.

const FEASIBLE = 2;

/**
 * @param {Awaited<ReturnType<typeof import("highs").default>>} highs
 * @param {any} program the fields of subpoint.planning.solvers.interface.Program
 */
export function solveWith(highs, program) {
  const size = { numCols: program.gain.length, numRows: program.row_lower.length };
  const isMixed = program.is_integer.includes(1);
  const model = highs.createModel({
    ...size,
    sense: highs.constants.objectiveSense.maximize,
    colCost: program.gain,
    colLower: program.lower,
    colUpper: program.upper,
    rowLower: program.row_lower,
    rowUpper: program.row_upper,
    matrix: {
      ...size,
      format: "csr",
      starts: program.starts,
      indices: program.columns,
      values: program.entries,
    },
    integrality: isMixed ? program.is_integer : undefined,
  });
  try {
    model.options.set(program.options);
    if (program.basis) {
      const colStatus = program.basis.slice(0, size.numCols);
      model.setBasis({ colStatus, rowStatus: program.basis.slice(size.numCols) });
    }
    model.run();
    const status = model.getModelStatus();
    const { optimal, infeasible } = highs.constants.modelStatus;
    const isFound = model.info.get("primal_solution_status") === FEASIBLE;
    const basis = isFound && program.wants_basis && model.getBasis();
    return {
      error: "",
      isFound,
      x: isFound ? model.getSolution().colValue : null,
      basis: basis && Int32Array.from([...basis.colStatus, ...basis.rowStatus]),
      bound: model.info.get(isMixed ? "mip_dual_bound" : "objective_function_value"),
      isProved: status === optimal || status === infeasible,
    };
  } finally {
    model.dispose();
  }
}
