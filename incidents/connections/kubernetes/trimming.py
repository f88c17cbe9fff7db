"""Takes out of a Kubernetes object what may hold a secret, and what only costs tokens."""

from typing import Any

HIDDEN = "(not shown)"
_NOISE = {
    *("managedFields", "uid", "resourceVersion", "apiVersion", "selfLink", "containerID", "imageID", "images"),
    *("terminationMessagePath", "terminationMessagePolicy", "schedulerName", "dnsPolicy", "enableServiceLinks"),
    *("blockOwnerDeletion", "lastProbeTime", "lastHeartbeatTime", "preemptionPolicy", "pod-template-hash", "$patch"),
}
_SECRET_WORDS = ("secret", "password", "token", "snippet", "last-applied")


def trimmed(item: dict[str, Any]) -> dict[str, Any]:
    if item.get("kind") == "ConfigMap":  # its values become environment values through envFrom
        item = item | {part: dict.fromkeys(item.get(part, {}), HIDDEN) for part in ("data", "binaryData")}
    return _trimmed("", item)


def _trimmed(key: str, value: Any) -> Any:
    if key in ("env", "httpHeaders") and isinstance(value, list):
        return [one | {"value": HIDDEN} if "value" in one else one for one in value]
    if key == "annotations" and isinstance(value, dict):
        return {name: text for name, text in value.items() if _is_harmless(name, str(text))}
    if isinstance(value, list):
        return [_trimmed("", one) for one in value]
    if isinstance(value, dict):
        inner = {name: _trimmed(name, one) for name, one in value.items() if name not in _NOISE}
        return {name: one for name, one in inner.items() if one not in (None, "", [], {})}
    return value


def _is_harmless(name: str, text: str) -> bool:
    """Deployment tools keep whole manifests, and the commands that set variables, in annotations."""
    return len(text) <= 200 and not {"{", "\n", "="} & set(text) and not any(map(name.lower().count, _SECRET_WORDS))


def differences(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """Between two pod templates. That an environment value changed is told, but not to what."""
    before, after = _flat(old), _flat(new)
    shown_before, shown_after = _flat(trimmed(old)), _flat(trimmed(new))
    lines = []
    for path in sorted(shown_before | shown_after):
        was, now = shown_before.get(path, "(none)"), shown_after.get(path, "(none)")
        if before.get(path) != after.get(path):
            lines.append(f"{path}: changed {HIDDEN}" if was == now else f"{path}: {was} -> {now}")
    return lines


def _flat(value: Any, path: str = "") -> dict[str, Any]:
    if isinstance(value, list) and value and all(isinstance(one, dict) for one in value):
        parts = {
            f"{path}[{one.get('name', at)}]": {k: v for k, v in one.items() if k != "name"}
            for at, one in enumerate(value)
        }
    elif isinstance(value, dict):
        parts = {f"{path}.{name}".lstrip("."): one for name, one in value.items()}
    else:
        return {path: value}
    return {inner: leaf for name, one in parts.items() for inner, leaf in _flat(one, name).items()}
