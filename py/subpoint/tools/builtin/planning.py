"""Set what planning needs to know, and commit a plan to the scene."""
