---
argument_specs:
  main:
    short_description: Write one HTML page about the last days' lineage on the controller
    options:
      lineage_report_path:
        type: str
        default: lineage-report.html
        description: The page, on the controller. A relative path starts at the current folder.
      lineage_report_days:
        type: int
        default: 7
        description: Days of UTC that the page covers, today included. Up to 31.
      lineage_report_stale_hours:
        type: int
        default: 48
        description: A dataset is stale once its last write is this many hours old.
      lineage_report_connection:
        type: str
        description: Name of the Marquez connection to read. Unset, it is the group C(marquez), else the first in use.
