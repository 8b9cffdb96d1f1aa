// The inner loops of propagation, searches and planning, in AssemblyScript, for the page's Python.
// Each follows a numpy function, which it names, and which every other Python runs. They work on
// Python's memory and own none: no `new`, no array, no string, no `Math` function with a table.

export { accessEdges } from "./accesses";
export { cheapestCover } from "./covers";
export { bestIntervals } from "./intervals";
export { levelPasses } from "./passes";
export { nearEarthVectors } from "./sgp4";
export { taylorRows } from "./track";
