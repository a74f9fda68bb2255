"""What the gateway's nginx cannot decide alone: who a person is, what they may change, and where a token may post."""
