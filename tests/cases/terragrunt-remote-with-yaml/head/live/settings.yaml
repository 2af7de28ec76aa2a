eu:
  owner: ana
  name: store-eu
us:
  owner: dara
  name: store-us
