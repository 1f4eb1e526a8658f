"""The one way in which simulated work reaches other processes, on this machine or a cluster."""
