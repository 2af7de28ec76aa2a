"""Edits to built-in kinds, and whether the API server refuses each. `make prove` asks a real one."""

from typing import NamedTuple

from tests.rules.manifests.helpers import but, manifest

POD_SPEC = {"containers": [{"name": "app", "image": "example.com/app:1"}]}
TEMPLATE = {"metadata": {"labels": {"app": "a", "tier": "web"}}, "spec": POD_SPEC}
WORKLOAD = {"selector": {"matchLabels": {"app": "a"}}, "template": TEMPLATE}
CLAIM_SPEC = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
RBAC = "rbac.authorization.k8s.io"

DEPLOYMENT = manifest("apps/v1", "Deployment", spec=WORKLOAD)
STATEFUL = manifest(
    "apps/v1",
    "StatefulSet",
    spec=WORKLOAD
    | {"serviceName": "a", "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": CLAIM_SPEC}]},
)
JOB = manifest("batch/v1", "Job", spec={"template": {"spec": POD_SPEC | {"restartPolicy": "Never"}}})
INDEXED = but(JOB, {"spec.completionMode": "Indexed", "spec.completions": 2, "spec.parallelism": 2})
SUSPENDED = but(JOB, {"spec.suspend": True})
CRON = manifest("batch/v1", "CronJob", spec={"schedule": "0 0 * * *", "jobTemplate": {"spec": JOB["spec"]}})
POD = manifest("v1", "Pod", spec=POD_SPEC)
SERVICE = manifest("v1", "Service", spec={"selector": {"app": "a"}, "ports": [{"port": 80}]})
FIXED = but(SERVICE, {"spec.clusterIP": "10.96.0.40"})
BOTH = but(FIXED, {"spec.clusterIPs": ["10.96.0.40"]})
HEADLESS = but(SERVICE, {"spec.clusterIP": "None"})
BALANCER = but(SERVICE, {"spec.type": "LoadBalancer"})
LOCAL = but(BALANCER, {"spec.externalTrafficPolicy": "Local"})
CLAIM = manifest("v1", "PersistentVolumeClaim", spec=CLAIM_SPEC | {"storageClassName": "growing"})
VOLUME = manifest(
    "v1", "PersistentVolume", spec={"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}}
)
NFS = but(VOLUME, {"spec.nfs": {"server": "a", "path": "/a"}})
CLASS = manifest(
    "storage.k8s.io/v1", "StorageClass", provisioner="example.com/disk", parameters={"type": "ssd"}
)
BINDING = manifest(
    f"{RBAC}/v1", "RoleBinding", roleRef={"apiGroup": RBAC, "kind": "ClusterRole", "name": "view"}
)
CONFIG = manifest("v1", "ConfigMap", data={"a": "1"})
FROZEN = but(CONFIG, {"immutable": True})
SECRET = manifest("v1", "Secret", data={"a": "b25l"})
SEALED = but(SECRET, {"immutable": True})
PRIORITY = manifest("scheduling.k8s.io/v1", "PriorityClass", value=10)
DRIVER = manifest("storage.k8s.io/v1", "CSIDriver", spec={"podInfoOnMount": False})
ATTRIBUTES = manifest("storage.k8s.io/v1", "VolumeAttributesClass", driverName="a", parameters={"iops": "1"})
QUOTA = manifest(
    "v1", "ResourceQuota", spec={"hard": {"pods": "900"}, "scopes": ["BestEffort", "Terminating"]}
)
DEFINITION = manifest(
    "apiextensions.k8s.io/v1",
    "CustomResourceDefinition",
    "widgets.example.com",
    spec={
        "group": "example.com",
        "scope": "Namespaced",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [
            {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
        ],
    },
)

# These are in the cluster, and in the repository, for every edit.
STORAGE_CLASSES = [
    but(CLASS, {"metadata.name": "growing", "allowVolumeExpansion": True}),
    CLASS
    | {"metadata": {"name": "rigid", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}},
]


class Attempt(NamedTuple):
    base: dict
    changes: dict
    refused: str | None  # the attribute

    @property
    def head(self):
        return but(self.base, self.changes)

    def __str__(self):
        return f"{self.base['kind']} {' '.join(self.changes)}"


def refused(base, attribute, value):
    return Attempt(base, {attribute: value}, attribute)


def refused_in(base, attribute, changes):
    return Attempt(base, {f"{attribute}.{path}": value for path, value in changes.items()}, attribute)


def allowed(base, changes):
    return Attempt(base, changes, None)


def _on_node(name):
    term = {"matchExpressions": [{"key": "zone", "operator": "In", "values": [name]}]}
    return {"required": {"nodeSelectorTerms": [term]}}


def _source(name, fields, changed, **spec):
    base = but(VOLUME, {f"spec.{name}": fields} | {f"spec.{key}": value for key, value in spec.items()})
    return refused_in(base, f"spec.{name}", changed)


CONTAINER = "spec.template.spec.containers.0"
SIZE = "spec.resources.requests.storage"
LIMITED = but(JOB, {f"{CONTAINER}.resources": {"limits": {"cpu": "500m", "memory": "1Gi"}}})
NODE_AFFINITY = {
    "nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": _on_node("a")["required"]}
}
ENV = [{"name": "A", "value": "1"}, {"name": "B", "value": "2"}]

ATTEMPTS = [
    *(
        refused_in(but(DEPLOYMENT, {"kind": kind}), "spec.selector", {"matchLabels.tier": "web"})
        for kind in ("Deployment", "DaemonSet", "ReplicaSet")
    ),
    refused_in(DEPLOYMENT, "spec.selector", {"matchExpressions": [{"key": "tier", "operator": "Exists"}]}),
    allowed(DEPLOYMENT, {"spec.selector.matchExpressions": []}),
    allowed(
        DEPLOYMENT,
        {"spec.replicas": 3, f"{CONTAINER}.image": "app:2", "spec.template.metadata.labels.tier": "b"},
    ),
    refused_in(STATEFUL, "spec.selector", {"matchLabels.tier": "web"}),
    refused(STATEFUL, "spec.serviceName", "b"),
    refused(STATEFUL, "spec.podManagementPolicy", "Parallel"),
    refused(but(STATEFUL, {"spec.podManagementPolicy": "Parallel"}), "spec.podManagementPolicy", None),
    refused(STATEFUL, "spec.volumeClaimTemplates", None),
    refused_in(STATEFUL, "spec.volumeClaimTemplates", {f"0.{SIZE}": "2Gi"}),
    refused_in(STATEFUL, "spec.volumeClaimTemplates", {"0.metadata.labels": {"team": ""}}),
    refused_in(STATEFUL, "spec.volumeClaimTemplates", {"0.spec.storageClassName": ""}),
    allowed(STATEFUL, {"spec.podManagementPolicy": "OrderedReady"}),
    allowed(STATEFUL, {f"spec.volumeClaimTemplates.0.{SIZE}": "1024Mi"}),
    allowed(
        STATEFUL,
        {
            "spec.volumeClaimTemplates.0.spec.volumeMode": "Filesystem",
            "spec.volumeClaimTemplates.0.kind": "PersistentVolumeClaim",
            "spec.volumeClaimTemplates.0.apiVersion": "v1",
            "spec.volumeClaimTemplates.0.status": {},
        },
    ),
    allowed(
        STATEFUL,
        {
            "spec.replicas": 2,
            "spec.minReadySeconds": 5,
            "spec.revisionHistoryLimit": 2,
            "spec.ordinals.start": 1,
            "spec.updateStrategy.type": "RollingUpdate",
            "spec.persistentVolumeClaimRetentionPolicy.whenDeleted": "Delete",
            f"{CONTAINER}.image": "app:2",
        },
    ),
    refused_in(JOB, "spec.template", {"spec.containers.0.image": "example.com/app:2"}),
    refused_in(JOB, "spec.template", {"metadata.labels": {"a": "b"}}),
    refused_in(JOB, "spec.template", {"spec.nodeSelector": {"a": "b"}}),
    refused_in(JOB, "spec.template", {"spec.containers.0.imagePullPolicy": "Always"}),
    refused_in(but(JOB, {f"{CONTAINER}.env": ENV}), "spec.template", {"spec.containers.0.env": ENV[::-1]}),
    refused_in(LIMITED, "spec.template", {"spec.containers.0.resources.limits.memory": "1G"}),
    refused_in(SUSPENDED, "spec.template", {"spec.containers.0.image": "example.com/app:2"}),
    allowed(
        SUSPENDED,
        {"spec.template.spec.nodeSelector": {"a": "b"}, "spec.template.metadata.labels": {"a": "b"}},
    ),
    allowed(SUSPENDED, {"spec.template.spec.affinity": NODE_AFFINITY, "spec.suspend": False}),
    allowed(LIMITED, {f"{CONTAINER}.resources.limits": {"cpu": 0.5, "memory": "1024Mi"}}),
    allowed(
        but(JOB, {f"{CONTAINER}.image": "localhost:5000/app"}), {f"{CONTAINER}.imagePullPolicy": "Always"}
    ),
    allowed(
        JOB,
        {
            f"{CONTAINER}.imagePullPolicy": "IfNotPresent",
            f"{CONTAINER}.terminationMessagePolicy": "File",
            f"{CONTAINER}.resources": {},
            f"{CONTAINER}.env": [],
            "spec.template.spec.dnsPolicy": "ClusterFirst",
            "spec.template.spec.hostNetwork": False,
            "spec.template.spec.securityContext": {},
            "spec.template.spec.terminationGracePeriodSeconds": 30,
            "spec.completionMode": "NonIndexed",
            "spec.completions": 1,
        },
    ),
    allowed(
        JOB,
        {
            "spec.parallelism": 2,
            "spec.backoffLimit": 1,
            "spec.activeDeadlineSeconds": 9,
            "spec.suspend": True,
        },
    ),
    allowed(JOB, {"spec.ttlSecondsAfterFinished": 60, "metadata.labels": {"a": "b"}}),
    refused(JOB, "spec.completions", 3),
    refused(but(JOB, {"spec.parallelism": 2}), "spec.completions", 1),
    refused(INDEXED, "spec.completions", 3),
    allowed(INDEXED, {"spec.completions": 3, "spec.parallelism": 3}),
    refused(but(JOB, {"spec.completions": 2}), "spec.completionMode", "Indexed"),
    refused(
        JOB,
        "spec.podFailurePolicy",
        {"rules": [{"action": "Ignore", "onPodConditions": [{"type": "A", "status": "True"}]}]},
    ),
    refused(INDEXED, "spec.successPolicy", {"rules": [{"succeededCount": 1}]}),
    refused(INDEXED, "spec.backoffLimitPerIndex", 1),
    refused(JOB, "spec.managedBy", "example.com/queue"),
    refused_in(
        but(
            JOB,
            {
                "spec.manualSelector": True,
                "spec.selector": WORKLOAD["selector"],
                "spec.template.metadata": TEMPLATE["metadata"],
            },
        ),
        "spec.selector",
        {"matchLabels.tier": "web"},
    ),
    allowed(CRON, {"spec.schedule": "1 1 * * *", f"spec.jobTemplate.{CONTAINER}.image": "app:2"}),
    refused_in(POD, "spec", {"containers.0.args": ["a"]}),
    allowed(POD, {"spec.containers.0.image": "example.com/app:2", "spec.activeDeadlineSeconds": 9}),
    refused(FIXED, "spec.clusterIP", "10.96.0.41"),
    refused(FIXED, "spec.clusterIP", "None"),
    refused(SERVICE, "spec.clusterIP", "None"),
    refused(SERVICE, "spec.clusterIP", "10.96.0.41"),
    refused(HEADLESS, "spec.clusterIP", "10.96.0.41"),
    Attempt(BOTH, {"spec.clusterIP": "10.96.0.41", "spec.clusterIPs": ["10.96.0.41"]}, "spec.clusterIPs"),
    refused(but(SERVICE, {"spec.ipFamilies": ["IPv4"]}), "spec.ipFamilies", ["IPv6"]),
    allowed(FIXED, {"spec.clusterIP": None}),
    allowed(FIXED, {"spec.clusterIP": ""}),
    allowed(FIXED, {"spec.clusterIPs": ["10.96.0.40"]}),
    allowed(HEADLESS, {"spec.clusterIP": None}),
    Attempt(HEADLESS, {"spec.clusterIP": None, "spec.type": "LoadBalancer"}, "spec.type"),
    allowed(FIXED, {"spec.clusterIP": None, "spec.type": "ExternalName", "spec.externalName": "example.com"}),
    allowed(
        manifest("v1", "Service", spec={"type": "ExternalName", "externalName": "example.com"}),
        {"spec": FIXED["spec"]},
    ),
    allowed(SERVICE, {"spec.ipFamilies": ["IPv4", "IPv6"], "spec.ipFamilyPolicy": "PreferDualStack"}),
    allowed(SERVICE, {"spec.type": "NodePort", "spec.selector.app": "b", "spec.ports.0.port": 81}),
    allowed(BALANCER, {"spec.type": "ClusterIP"}),
    refused(BALANCER, "spec.loadBalancerClass", "example.com/a"),
    refused(but(BALANCER, {"spec.loadBalancerClass": "example.com/a"}), "spec.loadBalancerClass", None),
    allowed(SERVICE, {"spec.type": "LoadBalancer", "spec.loadBalancerClass": "example.com/a"}),
    refused(but(LOCAL, {"spec.healthCheckNodePort": 30010}), "spec.healthCheckNodePort", 30011),
    allowed(but(LOCAL, {"spec.healthCheckNodePort": 30010}), {"spec.healthCheckNodePort": None}),
    allowed(BALANCER, {"spec.externalTrafficPolicy": "Local", "spec.healthCheckNodePort": 30011}),
    refused(CLAIM, "spec.storageClassName", "rigid"),
    refused(CLAIM, "spec.storageClassName", None),
    refused(but(CLAIM, {"spec.storageClassName": None}), "spec.storageClassName", "growing"),
    allowed(but(CLAIM, {"spec.storageClassName": None}), {"spec.storageClassName": "rigid"}),
    refused(CLAIM, "spec.accessModes", ["ReadWriteMany"]),
    refused(CLAIM, "spec.volumeMode", "Block"),
    refused(CLAIM, "spec.selector", {"matchLabels": {"a": "b"}}),
    refused(CLAIM, "spec.dataSource", {"kind": "PersistentVolumeClaim", "name": "a"}),
    refused(CLAIM, "spec.dataSourceRef", {"kind": "PersistentVolumeClaim", "name": "a"}),
    refused(CLAIM, "spec.resources.limits", {"storage": "5Gi"}),
    refused(but(CLAIM, {"spec.volumeName": "a"}), "spec.volumeName", "b"),
    allowed(CLAIM, {"spec.volumeName": "a", "spec.volumeMode": "Filesystem"}),
    refused(CLAIM, SIZE, "500Mi"),
    refused(CLAIM, SIZE, "1G"),
    refused(but(CLAIM, {"spec.storageClassName": "rigid"}), SIZE, "2Gi"),
    refused(but(CLAIM, {"spec.storageClassName": None}), SIZE, "2Gi"),
    refused(but(CLAIM, {"spec.storageClassName": ""}), SIZE, "2Gi"),
    allowed(CLAIM, {SIZE: "1Ti"}),
    allowed(but(CLAIM, {"spec.storageClassName": "rigid"}), {SIZE: 2**30}),
    refused_in(NFS, "spec.nfs", {"path": "/b"}),
    _source("awsElasticBlockStore", {"volumeID": "a"}, {"volumeID": "b"}),
    _source("azureDisk", {"diskName": "a", "diskURI": "https://a"}, {"diskName": "b"}),
    _source("azureFile", {"secretName": "a", "shareName": "a"}, {"shareName": "b"}),
    _source("csi", {"driver": "a", "volumeHandle": "a"}, {"volumeHandle": "b"}),
    _source("fc", {"wwids": ["a"]}, {"wwids": ["b"]}),
    _source("gcePersistentDisk", {"pdName": "a"}, {"pdName": "b"}),
    _source("hostPath", {"path": "/a"}, {"path": "/b"}),
    _source("iscsi", {"targetPortal": "a", "iqn": "iqn.2001-04.com.example:a", "lun": 1}, {"lun": 2}),
    _source("local", {"path": "/a"}, {"path": "/b"}, nodeAffinity=_on_node("a")),
    refused(NFS, "spec.volumeMode", "Block"),
    refused(but(NFS, {"spec.nodeAffinity": _on_node("a")}), "spec.nodeAffinity", _on_node("b")),
    allowed(
        NFS, {"spec.nodeAffinity": _on_node("a"), "spec.capacity.storage": "2Gi", "spec.nfs.readOnly": False}
    ),
    allowed(NFS, {"spec.persistentVolumeReclaimPolicy": "Delete", "spec.storageClassName": "a"}),
    refused(CLASS, "provisioner", "example.com/other"),
    refused_in(CLASS, "parameters", {"type": "hdd"}),
    refused(CLASS, "parameters", None),
    refused(CLASS, "reclaimPolicy", "Retain"),
    refused(CLASS, "volumeBindingMode", "WaitForFirstConsumer"),
    allowed(CLASS, {"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"}),
    allowed(CLASS, {"allowVolumeExpansion": True, "mountOptions": ["debug"]}),
    allowed(CLASS, {"allowedTopologies": [{"matchLabelExpressions": [{"key": "zone", "values": ["a"]}]}]}),
    refused(ATTRIBUTES, "driverName", "b"),
    refused_in(ATTRIBUTES, "parameters", {"iops": "2"}),
    refused(DRIVER, "spec.attachRequired", False),
    refused(DRIVER, "spec.volumeLifecycleModes", ["Ephemeral"]),
    allowed(DRIVER, {"spec.podInfoOnMount": True, "spec.attachRequired": True}),
    refused_in(BINDING, "roleRef", {"name": "edit"}),
    refused_in(BINDING, "roleRef", {"kind": "Role"}),
    refused_in(but(BINDING, {"kind": "ClusterRoleBinding"}), "roleRef", {"name": "edit"}),
    allowed(
        BINDING, {"subjects": [{"kind": "Group", "name": "a", "apiGroup": RBAC}], "roleRef.apiGroup": None}
    ),
    refused_in(FROZEN, "data", {"a": "2"}),
    refused_in(FROZEN, "data", {"b": ""}),
    refused(FROZEN, "binaryData", {"b": "b25l"}),
    refused(FROZEN, "immutable", False),
    refused(FROZEN, "immutable", None),
    allowed(FROZEN, {"metadata.labels": {"a": "b"}}),
    allowed(CONFIG, {"data.a": "2", "immutable": True}),
    refused_in(SEALED, "data", {"a": "dHdv"}),
    refused(SEALED, "stringData", {"a": "two"}),
    refused(SEALED, "immutable", False),
    refused(SECRET, "type", "example.com/token"),
    allowed(SEALED, {"data": None, "stringData": {"a": "one"}, "type": "Opaque"}),
    allowed(SECRET, {"data.a": "dHdv"}),
    refused(PRIORITY, "value", 11),
    refused(PRIORITY, "preemptionPolicy", "Never"),
    allowed(PRIORITY, {"description": "a", "preemptionPolicy": "PreemptLowerPriority"}),
    refused(
        manifest("networking.k8s.io/v1", "IngressClass", spec={"controller": "a.com/a"}),
        "spec.controller",
        "a.com/b",
    ),
    refused(manifest("node.k8s.io/v1", "RuntimeClass", handler="a"), "handler", "b"),
    refused(QUOTA, "spec.scopes", ["BestEffort"]),
    allowed(QUOTA, {"spec.scopes": ["Terminating", "BestEffort"], "spec.hard.pods": "901"}),
    refused(manifest("discovery.k8s.io/v1", "EndpointSlice", addressType="IPv4"), "addressType", "IPv6"),
    refused(DEFINITION, "spec.scope", "Cluster"),
    refused(DEFINITION, "spec.names.kind", "Gadget"),
    allowed(DEFINITION, {"spec.names.shortNames": ["wg"]}),
    allowed(
        manifest("policy/v1", "PodDisruptionBudget", spec={"selector": WORKLOAD["selector"]}),
        {"spec.selector.matchLabels.app": "b"},
    ),
]
