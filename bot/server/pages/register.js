const form = document.querySelector("form");
const { organisation, webhook, manifest, public: open } = form.elements;
const template = JSON.parse(manifest.value);
const query = new URL(form.action).search;

function update() {
  const owner = organisation.value.trim();
  const url = URL.canParse(webhook.value) ? new URL(webhook.value) : null;
  if (url?.pathname === "/") url.pathname = "/webhook";

  const unreachable = /^(localhost|127\.[\d.]+|\[::1\])$/.test(url?.hostname);
  const refused = unreachable && form.dataset.github === "https://github.com";
  document.getElementById("loopback").hidden = !unreachable;
  webhook.setCustomValidity(refused ? "GitHub refuses an address that is not on the internet." : "");

  const account = owner && `/organizations/${encodeURIComponent(owner)}`;
  form.action = `${form.dataset.github}${account}/settings/apps/new${query}`;
  manifest.value = JSON.stringify({
    ...template,
    // App names are unique across GitHub, and at most 34 characters long.
    name: owner ? `${template.name}-${owner}`.slice(0, 34) : template.name,
    url: url?.origin,
    public: open.checked,
    hook_attributes: { ...template.hook_attributes, url: url?.href },
    // Behind a proxy, only the browser knows the way back to this page.
    redirect_url: new URL("setup/callback", location.href).href,
  });
}

document.getElementById("origin").textContent = location.origin;
form.addEventListener("input", update);
addEventListener("pageshow", update);
