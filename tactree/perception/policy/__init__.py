"""Policies that say for themselves what they observe and what their actions do."""
