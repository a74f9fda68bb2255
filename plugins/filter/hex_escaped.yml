---
DOCUMENTATION:
  name: hex_escaped
  short_description: "Internal: write every byte but letters and digits as a hexadecimal escape"
  version_added: 0.1.0
  description: Redis's double quotes and nginx's regular expressions both read the result as the text itself.
