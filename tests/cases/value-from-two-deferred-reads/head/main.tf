resource "terraform_data" "up" {
  input = "2"
}

data "local_file" "f" {
  filename   = "a.txt"
  depends_on = [terraform_data.up]
}

data "local_file" "g" {
  filename   = "a.txt"
  depends_on = [terraform_data.up]
}

resource "terraform_data" "x" {
  triggers_replace = "${data.local_file.f.content}-${data.local_file.g.content}"
}

module "m" {
  source     = "./m"
  depends_on = [module.up]
}

module "up" {
  source = "./up"
  v      = 2
}

data "local_file" "k" {
  filename   = "a.txt"
  depends_on = [terraform_data.up]
}

data "local_file" "chain" {
  filename   = "a.txt"
  depends_on = [data.local_file.k]
}

resource "terraform_data" "y" {
  triggers_replace = data.local_file.chain.content
}

