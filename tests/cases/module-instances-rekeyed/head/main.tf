locals {
  teams = yamldecode(file("${path.module}/teams.yaml")).teams
}

module "team" {
  source   = "./modules/team"
  for_each = { for team in local.teams : team.slug => team }

  slug = each.value.slug
}
