teams:
  - name: Data Platform
    slug: data
  - name: Growth
    slug: growth
  - name: Site Reliability
    slug: sre
