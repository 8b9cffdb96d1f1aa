"""PyScript runs this script. It is compiled on every visit, so it holds nothing else."""

import subpoint_page

try:
    from subpoint.browser.start import start

    await start()
except Exception as error:
    # PyScript would only log it, and leave the page waiting.
    subpoint_page.report(f"{type(error).__name__}: {error}")
    raise
