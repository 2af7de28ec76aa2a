locals {
  settings = yamldecode(file(find_in_parent_folders("settings.yaml")))
  source   = "git::https://git.example.com/naming.git"
}
