"""The script that PyScript runs. It is compiled on every visit, so it holds nothing else."""

from subpoint.browser.start import start

await start()
