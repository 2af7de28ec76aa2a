teams:
  - name: Data Platform
    slug: data
  - name: Site Reliability
    slug: sre
