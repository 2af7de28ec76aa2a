eu:
  owner: ana
  name: shop-eu
us:
  owner: bea
  name: shop-us
