"""A check run, and its buttons."""

from tests.standin import payloads


class Check:
    def __init__(self, repo, sha, name, *, is_ours=True):
        self.repo, self.sha, self.name, self.is_ours = repo, sha, name, is_ours
        self.id = repo.github.next_id()
        self.status, self.conclusion = "queued", None
        self.external_id = ""
        self.title = self.summary = self.text = self.details_url = self.completed_at = None
        self.annotations = []  # dicts, as they were sent
        self.actions = []
        self.started_at = repo.installation.now()
        repo.checks[self.id] = self

    def __repr__(self):
        return f"<check {self.conclusion or self.status}: {self.title}\n{self.summary}>"

    def update(self, fields):
        """A completed run stays completed, and annotations add up."""
        output = fields.get("output", {})
        self.title, self.summary = output.get("title", self.title), output.get("summary", self.summary)
        self.text = output.get("text", self.text) or None
        self.annotations += output.get("annotations", [])
        self.actions = fields.get("actions", self.actions)
        self.external_id = fields.get("external_id", self.external_id)
        self.details_url = fields.get("details_url", self.details_url)
        if "conclusion" in fields:
            self.status, self.conclusion = "completed", fields["conclusion"]
            self.completed_at = self.repo.installation.now()
        elif self.status != "completed":
            self.status = fields.get("status", self.status)

    def click(self, identifier=None, *, by="alice"):
        offered = [action["identifier"] for action in self.actions]
        identifier = identifier or next(iter(offered), None)
        assert identifier in offered, f"The check offers {offered}"
        self.repo.installation.tick()
        self.emit("requested_action", by, requested_action={"identifier": identifier})

    def rerun(self, *, by="alice"):
        self.repo.installation.tick()
        self.emit("rerequested", by)

    def rerun_suite(self, *, by="alice"):
        self.repo.installation.tick()
        self.repo.emit("check_suite", "rerequested", by, check_suite=payloads.suite(self.repo, self.sha))

    def emit(self, action, sender, **fields):
        self.repo.emit("check_run", action, sender, check_run=payloads.check(self), **fields)
