import {
  BulkPropagator,
  createSingleThreadRuntime,
  EciBaseCalculator,
  twoline2satrec,
} from "satellite.js";
import { startPython } from "../../static/js/worker.js";

const ready = startPython({});

async function race({ text, lines, times_s, rounds }) {
  const python = await ready;
  const peer = new BulkPropagator({
    runtime: await createSingleThreadRuntime(),
    calculators: [new EciBaseCalculator()],
    satRecsCount: lines.length,
    datesCount: times_s.length,
  });
  peer.setSatRecs(lines.map(([first, second]) => twoline2satrec(first, second)));
  peer.setDates(times_s.map((time_s) => new Date(1000 * time_s)));
  await python.request("load", { text });

  const seconds = { ours: [], peer: [] };
  for (let round = 0; round < rounds; round++) {
    seconds.ours.push(await python.request("propagate", { times_s }));
    const began = performance.now();
    peer.run();
    seconds.peer.push((performance.now() - began) / 1000);
  }
  const ids = lines.map(([first]) => Number(first.slice(2, 7)));
  return {
    seconds,
    ...compare(await python.request("positions", { ids }), peer.getRawOutput().eci),
  };
}

function compare(ours_km, { position, error }) {
  const tally = { compared: 0, worst_km: 0, only_we_refuse: 0, only_peer_refuses: 0 };
  for (let state = 0; state < error.length; state++) {
    const offset = (axis) => ours_km[3 * state + axis] - position[3 * state + axis];
    if (Number.isNaN(ours_km[3 * state])) tally.only_we_refuse += !error[state];
    else if (error[state]) tally.only_peer_refuses++;
    else {
      tally.compared++;
      tally.worst_km = Math.max(tally.worst_km, Math.hypot(offset(0), offset(1), offset(2)));
    }
  }
  return tally;
}

window.subpoint = { ready, race };
