---
# Generated from the argument specs by python docs/generate_variables.py.
bundle_systems: ["debian-12", "debian-13"]
bundle_architecture: "x86_64"
