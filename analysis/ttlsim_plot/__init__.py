"""Pictures and an HTML report from a ttlsim result folder."""
