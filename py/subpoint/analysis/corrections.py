"""Corrections that reach several analyses. Each lists those that apply, oldest first."""

HORIZON_STEPS = "Two elevations at one azimuth of a horizon are a step, in the order given."
REGION_SIDES = "A region's ring that is over 180° wide, or runs along a pole, keeps its inside."
REMOVED_GATEWAYS = "A removed gateway's coming contacts no longer take their satellites' time."
FEES = "least_cost weighs cancelling fees, and a gateway's own outage brings none."
SEARCHES = "Large least_cost and worst_gap plans are searched further, and bounded more tightly."
ONE_ENGINE_FOR_PLANS = (
    "A satellite that cannot be propagated has no need, gap or row, a gateway without prices "
    "has no cost, a committed contact stays as booked within the tolerance, and least_cost also "
    "seeks a lower bill where needs fall short."
)
PROVIDERS_LIMITS = (
    "A plan obeys providers' limits, with AWS's defaults. A re-plan changes nothing before as_of, "
    "leaves a booked contact that is under way whole, and makes up lost contacts on the next day."
)
FURTHER_SEARCHES = (
    "A least_cost plan that is over 2% from its bound is searched further, and a large one meets "
    "its last needs by a quicker search."
)
FASTER_BAND = "Of two bands, a pass takes the one that moves more data, whatever the objective."
STATED_LINKS = (
    "A link rests only on stated hardware and climate: no radio gives no data volume, no climate "
    "a clear sky, and a gain is steered or fixed. A described uplink must close, and "
    "atmospheric_loss_db replaces the atmosphere alone."
)
STATED_TERMS = (
    "An own antenna without prices is free. least_cost asks for a daily need, and for the price "
    "of a provider's site that has none."
)
STATED_CROSSLINKS = (
    "Crosslinks are those that the scene states or that are published for the fleet, and are "
    "otherwise asked for."
)
DAYLIGHT = "An imager looks only by day, unless it is said to work at night."
OWN_GATEWAYS = "A constellation that is limited to some gateways has passes over those alone."
TRUE_RISE = (
    "A pass that is under way is followed from its true rise, or from the start if it has none "
    "within a day."
)
DRAGLESS_STATES = (
    "A state vector takes its drag from its profile. Without a mass and an area, it is used only "
    "while drag cannot move a rise by 5 s."
)
