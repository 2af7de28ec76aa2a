webhook = "fakesecret90c4e1d7"
