"""Prints Captioner's live accessibility tree as JSON. Runs on the system's Python, which has pyatspi."""

import json

import pyatspi


def walk(node):
    states = node.getState()
    if not states.contains(pyatspi.STATE_SHOWING) and node.getRole() != pyatspi.ROLE_APPLICATION:
        return
    try:
        text = node.queryText().getText(0, -1)
    except NotImplementedError:
        text = ""
    labels = [
        r.getTarget(0).name
        for r in node.getRelationSet()
        if r.getRelationType() == pyatspi.RELATION_LABELLED_BY
    ]
    yield {
        "id": node.path,
        "parent": node.parent.getRoleName() if node.parent else "",
        "role": node.getRoleName(),
        "name": labels[0] if labels else node.name,
        "text": text,
        "states": [pyatspi.stateToString(state) for state in states.getStates()],
    }
    for index in range(min(node.childCount, 50)):
        if child := node.getChildAtIndex(index):
            for found in walk(child):
                yield {"window": node.name, **found} if node.getRoleName() in ("frame", "dialog") else found


applications = [one for one in pyatspi.Registry.getDesktop(0) if one and one.name == "Captioner"]
print(json.dumps([node for application in applications for node in walk(application)]))
