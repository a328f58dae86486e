package notify

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/schemaregistry/schema-registry/internal/model"
	"github.com/schemaregistry/schema-registry/internal/registry"
	"github.com/schemaregistry/schema-registry/internal/registry/association"
	"github.com/schemaregistry/schema-registry/internal/registry/kinds"
	"github.com/schemaregistry/schema-registry/storage"
)

// Every event becomes a run of a job. OpenLineage has events without a run too, but not all catalogs take them.

const (
	// The namespaces of the jobs. The first also has the subjects that are not a topic's values.
	registryNamespace = "schema-registry"
	clientNamespace   = "schema-registry-clients"

	maxFacetLines = 100
)

// lineageRun is one run that an event stands for.
type lineageRun struct {
	job             lineageID
	inputs, outputs []dataset
	lines           []string
	// failure is nil for a run that completes.
	failure *errorFacet
}

// lineageMessages yields the start and the end of each run of an event.
func (w *worker) lineageMessages(e event, yield func(message, error) bool) {
	for _, build := range w.lineageRuns(e) {
		var r lineageRun
		err := w.read(func(v *registry.View) (err error) {
			r, err = build(v)
			return err
		})
		if err != nil {
			yield(message{}, err)
			return
		}
		start, end := r.messages(e)
		if !yield(start, nil) || !yield(end, nil) {
			return
		}
	}
}

// runBuilder makes a run only when its turn comes, since one change may have thousands.
type runBuilder func(*registry.View) (lineageRun, error)

func (w *worker) lineageRuns(e event) []runBuilder {
	if change, ok := e.Data.(changeDetails); ok && len(change.Edits) > 0 {
		return w.changeRuns(change)
	}
	return []runBuilder{func(v *registry.View) (lineageRun, error) {
		r := lineageRun{job: lineageID{Namespace: registryNamespace, Name: "registry"}, lines: e.Data.lines()}
		switch data := e.Data.(type) {
		case refusalDetails:
			r.job.Name = "refusals of " + string(data.Subject)
			r.failure = &errorFacet{facet: standardFacet("1-0-1", "ErrorMessageRunFacet"), Message: data.Message, Language: "Go"}
		case sunsetDetails:
			r.job.Name = "sunset of " + data.Target.String()
		case usageDetails:
			r.job = lineageID{Namespace: clientNamespace, Name: data.Client}
			if data.Kind == declared {
				r.job.Name = data.label() // A login may have the same name.
			}
			r.inputs = w.usedDatasets(v, data.Consumes)
			r.outputs = w.usedDatasets(v, data.Produces)
		}
		return r, nil
	}}
}

// changeRuns has a run for each subject or scope that a change has edited.
func (w *worker) changeRuns(change changeDetails) []runBuilder {
	var runs []runBuilder
	edits := map[registry.Subject][]registry.Edit{}
	for edit := range kinds.Edits(change.stored) {
		scope := edit.Scope()
		if !w.SubjectPrefix.Matches(scope) || edit.Kind.ID == storage.KindWebhook {
			continue
		}
		if edits[scope] == nil {
			runs = append(runs, func(v *registry.View) (lineageRun, error) { return w.changeRun(v, change, scope, edits[scope]) })
		}
		edits[scope] = append(edits[scope], edit)
	}
	return runs
}

// changeRun has the subject's schema as the change left it.
func (w *worker) changeRun(v *registry.View, change changeDetails, scope registry.Subject, edits []registry.Edit) (lineageRun, error) {
	r := lineageRun{job: schemaJob(scope), lines: change.heading()}
	for _, edit := range edits[:min(len(edits), maxFacetLines)] {
		r.lines = append(r.lines, edit.Kind.Describe(v, edit).Summary)
	}
	then, err := v.AsOf(change.stored.Revision)
	if err != nil {
		return r, err
	}
	record, isLive := then.LatestRecord(scope)
	editsVersions := slices.ContainsFunc(edits, func(e registry.Edit) bool { return e.Kind == registry.VersionKind })
	if !isLive && !editsVersions {
		return r, nil // A setting alone makes no dataset.
	}

	facets := datasetFacets{Schema: &schemaFacet{facet: standardFacet("1-2-0", "SchemaDatasetFacet")}}
	facets.Schema.Deleted = !isLive
	if isLive {
		facets.Version = &versionFacet{facet: standardFacet("1-0-1", "DatasetVersionDatasetFacet"), Version: strconv.Itoa(int(record.Number))}
		var caveat string
		facets.Schema, caveat = withFields(facets.Schema, then, record)
		if caveat != "" {
			r.lines = slices.Insert(r.lines, 1, caveat)
		}
	}
	for _, id := range w.datasetsOf(then, scope, "value") {
		r.outputs = append(r.outputs, dataset{lineageID: id, Facets: facets})
	}
	return r, nil
}

// withFields fills a facet with a version's fields, or gives nil if they cannot be read. The
// caveat says what is missing, if anything is.
func withFields(empty *schemaFacet, v *registry.View, record storage.Version) (_ *schemaFacet, caveat string) {
	schema, err := v.ParseRecord(record)
	if err != nil { // It has been erased since, or was imported without being parsed.
		return nil, fmt.Sprintf("The fields of version %d cannot be read.", record.Number)
	}
	fields, complete := facetFields(schema)
	if !complete {
		caveat = "The schema has more fields than its facet lists."
	}
	return &schemaFacet{facet: empty.facet, Fields: fields}, caveat
}

func schemaJob(scope registry.Subject) lineageID {
	if scope.Name() == "" {
		return lineageID{Namespace: registryNamespace, Name: "settings of " + registry.Describe(scope)}
	}
	return lineageID{Namespace: registryNamespace, Name: "schema of " + string(scope)}
}

// datasetsOf names the topics whose keys or values, as parts says, have a subject's schemas: the
// associated ones, or else the one in its name. Any other subject is a dataset of its own.
func (w *worker) datasetsOf(v *registry.View, subject registry.Subject, parts ...string) []lineageID {
	var topics []lineageID
	// Another context usually describes another cluster, whose topics may have the same names.
	if subject.Context() == w.topicContext() {
		for _, a := range association.OfSubject(v, subject, association.Filter{Parts: parts}) {
			topics = append(topics, lineageID{Namespace: w.Namespace, Name: cmp.Or(a.Name, a.ID)})
		}
		for _, part := range parts {
			if topic, ok := strings.CutSuffix(subject.Name(), "-"+part); ok && topic != "" && topics == nil {
				topics = append(topics, lineageID{Namespace: w.Namespace, Name: topic})
			}
		}
	}
	if topics == nil {
		return []lineageID{{Namespace: registryNamespace, Name: string(subject)}}
	}
	return topics
}

// topicContext is the context that describes the topics of the webhook's namespace.
func (w *worker) topicContext() string {
	if strings.HasPrefix(string(w.SubjectPrefix), registry.AnyContext) {
		return storage.DefaultContext
	}
	return registry.Subject(w.SubjectPrefix).Context()
}

func (w *worker) usedDatasets(v *registry.View, subjects []registry.Subject) []dataset {
	var datasets []dataset
	for _, subject := range subjects {
		for _, id := range w.datasetsOf(v, subject, "value", "key") {
			if used := (dataset{lineageID: id}); !slices.Contains(datasets, used) {
				datasets = append(datasets, used)
			}
		}
	}
	return datasets
}

// messages gives the two events that OpenLineage demands of each run.
func (r lineageRun) messages(e event) (start, end message) {
	runID := uuid.NewSHA1(uuid.NameSpaceURL, []byte(e.ID+" "+r.job.Name)).String()
	body := runEvent{
		EventType: "START",
		EventTime: e.Time,
		Producer:  lineageProducer,
		SchemaURL: lineageSpec + "RunEvent",
		Run:       run{RunID: runID},
		Job:       r.job,
	}
	start = message{id: runID + "_start", body: model.Encode(body)}

	words := &eventFacet{facet: facet{Producer: lineageProducer, SchemaURL: lineageSpec + "RunFacet"}, Type: string(e.Type)}
	for _, line := range r.lines[:min(len(r.lines), maxFacetLines)] {
		words.Lines = append(words.Lines, shorten(line, maxLineBytes))
	}
	body.EventType = "COMPLETE"
	if r.failure != nil {
		body.EventType = "FAIL"
	}
	body.Run.Facets = runFacets{Error: r.failure, Event: words}
	body.Inputs = r.inputs
	body.Outputs = r.outputs
	return start, message{id: runID + "_end", body: model.Encode(body)}
}
