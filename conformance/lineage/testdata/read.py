"""Reads OpenLineage events, one to a line, and prints what the client made of each run's end."""

import json
import os
import pathlib
import sys

from openlineage.client import event_v2, facet_v2
from openlineage.client.serde import Serde

FACETS = {
    "schema": facet_v2.schema_dataset.SchemaDatasetFacet,
    "version": facet_v2.dataset_version_dataset.DatasetVersionDatasetFacet,
    "errorMessage": facet_v2.error_message_run.ErrorMessageRunFacet,
}


def field(raw):
    nested = [field(f) for f in raw.get("fields", [])]
    return facet_v2.schema_dataset.SchemaDatasetFacetFields(**{**raw, "fields": nested})


def facets(raw):
    """The client's classes refuse a key that is missing or unknown."""
    built = {}
    for name, facet in raw.items():
        if name == "schemaRegistry_event":
            continue
        values = {key.lstrip("_"): value for key, value in facet.items() if key != "_schemaURL"}
        if "fields" in values:
            values["fields"] = [field(f) for f in values["fields"]]
        built[name] = FACETS[name](**values)
        assert Serde.to_dict(built[name])["_schemaURL"] == facet["_schemaURL"], facet
    return built


def read(raw):
    event = event_v2.RunEvent(
        eventType=event_v2.RunState(raw["eventType"]),
        eventTime=raw["eventTime"],
        producer=raw["producer"],
        run=event_v2.Run(runId=raw["run"]["runId"], facets=facets(raw["run"]["facets"])),
        job=event_v2.Job(**raw["job"]),
        inputs=[event_v2.InputDataset(**{**d, "facets": facets(d["facets"])}) for d in raw["inputs"]],
        outputs=[event_v2.OutputDataset(**{**d, "facets": facets(d["facets"])}) for d in raw["outputs"]],
    )
    assert event.schemaURL == raw["schemaURL"], raw
    return event


def validate(raw, spec):
    import jsonschema
    import referencing

    schemas = [json.loads(path.read_text()) for path in [spec / "OpenLineage.json", *spec.glob("facets/*.json")]]
    known = referencing.Registry().with_resources((s["$id"], referencing.Resource.from_contents(s)) for s in schemas)
    parts = [(raw["schemaURL"].split("#")[0], raw)]
    for owner in [raw["run"], *raw["inputs"], *raw["outputs"]]:
        parts += [(facet["_schemaURL"], facet) for facet in owner["facets"].values()]
    for url, part in parts:
        jsonschema.Draft202012Validator({"$ref": url}, registry=known, format_checker=jsonschema.FormatChecker()).validate(part)


def names(fields):
    return ",".join(f.name + (f"({names(f.fields)})" if f.fields else "") for f in fields)


def describe(dataset):
    text = f"{dataset.namespace}/{dataset.name}"
    if "version" in dataset.facets:
        text += f" v{dataset.facets['version'].datasetVersion}"
    if schema := dataset.facets.get("schema"):
        text += " without a schema" if Serde.to_dict(schema).get("_deleted") else " " + names(schema.fields)
    return text


started = set()
for line in sys.stdin:
    raw = json.loads(line)
    if spec := os.environ.get("OPENLINEAGE_SPEC"):
        validate(raw, pathlib.Path(spec))
    event = read(raw)
    if event.eventType == event_v2.RunState.START:
        assert event.run.runId not in started, raw
        started.add(event.run.runId)
        continue
    assert event.run.runId in started, raw
    words = [event.eventType.value, event.job.name, *event.run.facets]
    words += ["< " + describe(d) for d in event.inputs] + ["> " + describe(d) for d in event.outputs]
    print(" ".join(words))
