"""The monitor's settings: its checks, its alerts, and what each host watches."""
