// Weighted interval scheduling. It follows `_PoolOptions.best` in
// py/subpoint/planning/solvers/lagrangian.py, bit for bit.

import { read, write } from "./memory";

/**
 * Fills `earned` (count + 1) with the best gain from the first n options, and `chosen` (count + 1)
 * with the number of options that the best choice takes, and then those, last first.
 */
export function bestIntervals(
  gain: usize,
  earlier: usize,
  count: usize,
  earned: usize,
  chosen: usize,
): void {
  let most: f64 = 0;
  write(earned, 0, most);
  for (let n: usize = 0; n < count; n++) {
    const withIt = read(earned, <usize>read(earlier, n)) + read(gain, n);
    if (withIt > most) most = withIt;
    write(earned, n + 1, most);
  }
  let taken: usize = 0;
  for (let n = count; n > 0; ) {
    n--;
    if (read(earned, n + 1) > read(earned, n)) {
      write(chosen, ++taken, <f64>n);
      n = <usize>read(earlier, n);
    }
  }
  write(chosen, 0, <f64>taken);
}
