"""A rig for planning, in which every plan is checked against the rules."""

from plan_rules import Rules, seconds, with_seconds
from rig import Rig
from subpoint.core.progress import Progress

START = "2026-07-24T00:00:00Z"
SITES = {"North": (78.2, 15.4), "Near": (69.7, 19.0), "South": (-72.0, 2.5)}


class Desk(Rig):
    @classmethod
    async def with_fleet(cls, satellites=12, planes=2, sites=SITES, antennas=1, **orbit):
        desk = cls()
        desk.host.now_s = seconds(START)
        await desk.call("new_scene")
        await desk.call("set_clock", time=START)
        design = {"altitude_km": 900, "inclination_deg": 88, "phasing": 0} | orbit
        await desk.call(
            "add_walker",
            name="Fleet",
            satellites=satellites,
            planes=planes,
            baseline=True,
            **design,
        )
        await desk.call("set_satellite_profile", satellites="Fleet", radios=["X 100"])
        for name, (lat_deg, lon_deg) in sites.items():
            await desk.call(
                "add_gateway",
                name=name,
                lat_deg=lat_deg,
                lon_deg=lon_deg,
                antennas=antennas,
                baseline=True,
            )
        return desk

    async def call(self, tool, /, **arguments):
        """Call a tool. A plan of least cost is for 20 minutes a day, unless it says otherwise."""
        need = {"daily_need_min": 20} if arguments.get("objective") == "least_cost" else {}
        return await super().call(tool, **need | arguments)

    @property
    def scene(self):
        return self.workbench.scene

    async def rows(self, answer, table):
        results = self.workbench.results
        return (await results.table(await results.get(answer["id"]), table, Progress())).rows()

    async def rules(self, **given):
        window = {name: given[name] for name in ("start", "hours", "mask_deg") if name in given}
        passes = await self.rows(await self.call("find_passes", **window), "passes")
        return Rules(self.scene, passes, now_s=self.workbench.now_s, **given)

    async def plan(self, tool="plan_contacts", **given):
        """Return the answer, with all of its checked rows under `contacts`."""
        answer = await self.call(tool, **given)
        contacts = with_seconds(await self.rows(answer, "contacts"))
        assert (await self.rules(**given)).faults(contacts) == []
        return answer | {"contacts": contacts}
