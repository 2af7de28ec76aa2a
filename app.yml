name: whyreplace
