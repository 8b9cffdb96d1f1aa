// The covering knapsack of `_knapsack` in py/subpoint/planning/solvers/covers.py.

/**
 * `memory` holds the offers' prices, their lengths and their counts of earlier offers. Then come
 * the answer's price, its steps, its number of offers and room for those, and last the table.
 */
export function cheapestCover(memory: usize, count: i32, steps: i32): void {
  const lengths = memory + count * 8;
  const earlier = lengths + count * 8;
  const answer = earlier + count * 8;
  // Row n, column k: the least that k steps or more cost, from the first n offers.
  const table = answer + (count + 3) * 8;
  const rowBytes = (steps + 1) * 8;
  store<f64>(table, 0);
  for (let k = 1; k <= steps; k++) store<f64>(table + k * 8, Infinity);

  for (let n = 0; n < count; n++) {
    const price = load<f64>(memory + n * 8);
    const length = <i32>load<f64>(lengths + n * 8);
    const without = table + n * rowBytes;
    const row = without + rowBytes;
    const shifted = table + <i32>load<f64>(earlier + n * 8) * rowBytes - length * 8;
    store<f64>(row, 0);
    let k = 1;
    for (; k <= length; k++) store<f64>(row + k * 8, lesser(load<f64>(without + k * 8), price));
    const prices = f64x2.splat(price);
    for (; k < steps; k += 2) {
      const taking = f64x2.add(v128.load(shifted + k * 8), prices);
      v128.store(row + k * 8, f64x2.pmin(v128.load(without + k * 8), taking));
    }
    if (k === steps) {
      const taking = load<f64>(shifted + k * 8) + price;
      store<f64>(row + k * 8, lesser(load<f64>(without + k * 8), taking));
    }
  }

  const last = table + count * rowBytes;
  let reached = steps;
  while (load<f64>(last + reached * 8) === Infinity) reached--;
  // Walk back through the table: an offer was taken where it lowered the cost.
  let taken = 0;
  for (let n = count, left = reached; n > 0 && left > 0; ) {
    const cell = table + n * rowBytes + left * 8;
    n--;
    if (load<f64>(cell) < load<f64>(cell - rowBytes)) {
      store<f64>(answer + (3 + taken++) * 8, <f64>n);
      left -= <i32>load<f64>(lengths + n * 8);
      n = <i32>load<f64>(earlier + n * 8);
    }
  }
  store<f64>(answer, load<f64>(last + reached * 8));
  store<f64>(answer + 8, <f64>reached);
  store<f64>(answer + 16, <f64>taken);
}

function lesser(first: f64, second: f64): f64 {
  return second < first ? second : first;
}
