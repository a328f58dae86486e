package graph

import (
	"context"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/formats/internal/jsontree"
	"github.com/schemaregistry/schema-registry/formats/jsonschema/internal/document"
)

const (
	// maxDepth bounds nested schemas, counting through $refs.
	maxDepth = 10_000
	// maxNodes bounds a graph's memory. An ordinary text of 4 MiB has under half as many.
	maxNodes = 500_000
	// spareWork is how much may be read beyond three times the size of the texts. A
	// schema is read again for each $ref target that it lies in, and nested
	// targets could otherwise multiply the work by their depth.
	spareWork = 1 << 20
	// nodesPerPoll is how many nodes are made between two looks at the context.
	nodesPerPoll = 1024
)

// Read checks a schema as Confluent does, and makes its graph.
func Read(ctx context.Context, set *document.Set) (*Graph, error) {
	r := reader{ctx: ctx, set: set}
	return r.run()
}

// Traced is a graph that knows where its nodes came from.
type Traced struct {
	*Graph
	Set *document.Set
	// Sites has the JSON object, or boolean, behind each node.
	Sites map[*Node]document.Site

	reader *reader
}

// Definition reads a schema that the root need not refer to. It gives nil for
// one that is not valid.
func (t *Traced) Definition(site document.Site) *Node {
	n := t.reader.shared(site).node
	if t.reader.err != nil {
		n, t.reader.err = nil, nil
	}
	return n
}

// Trace is [Read] for a graph that will not be cached.
func Trace(src compat.Source) (*Traced, error) {
	set, err := document.Open(src)
	if err != nil {
		return nil, err
	}
	r := reader{ctx: context.Background(), set: set, sites: map[*Node]document.Site{}}
	graph, err := r.run()
	return &Traced{Graph: graph, Set: set, Sites: r.sites, reader: &r}, err
}

// reader keeps its first error and goes on with empty nodes, which ends the
// descent at once.
type reader struct {
	ctx   context.Context //nolint:containedctx // A reader lives for one call.
	set   *document.Set
	sites map[*Node]document.Site

	targets            map[jsontree.Value]*target
	recursive          bool
	depth, work, nodes int
	err                error
}

// target is a schema that $refs point at. Its node is nil while it is being
// read, and the Refs met meanwhile wait for it.
type target struct {
	node    *Node
	waiting []*Node
}

func (r *reader) run() (*Graph, error) {
	r.targets = map[jsontree.Value]*target{}
	var root *Node
	if r.set.Root.Draft().Modern() {
		root = r.shared(r.set.Root).node
	} else {
		root = r.schema(r.set.Root)
	}
	if r.err != nil {
		return nil, r.err
	}
	return &Graph{Root: root, Recursive: r.recursive}, nil
}

func (r *reader) fail(site document.Site, at jsontree.Value, format string, args ...any) {
	if r.err == nil {
		r.err = site.Errorf(at, format, args...)
	}
}

func (r *reader) node(kind Kind, site document.Site) *Node {
	n := &Node{Kind: kind, Offset: -1}
	if site.Document.Main {
		n.Offset = int32(site.Start())
	}
	if kind == Object || kind == Array {
		n.Content = &Content{}
	}
	if r.sites != nil {
		r.sites[n] = site
	}
	if r.nodes++; r.nodes%nodesPerPoll == 0 && r.err == nil {
		r.err = r.ctx.Err()
	}
	if r.nodes == maxNodes {
		r.fail(site, site.Value, "the schema has more parts than the limit of %d", maxNodes)
	}
	return n
}

// schema reads the value at a site, and gives a sealed node.
func (r *reader) schema(site document.Site) *Node {
	switch {
	case r.err != nil:
	case site.True():
		return r.node(True, site).seal()
	case site.Kind() == jsontree.Bool:
		return r.node(False, site).seal()
	case site.Kind() != jsontree.Object:
		r.fail(site, site.Value, "a schema must be an object, true or false, but this is %s", site.Kind())
	case r.depth == maxDepth:
		r.fail(site, site.Value, "schemas and their $refs are nested deeper than the limit of %d", maxDepth)
	default:
		r.depth++
		defer func() { r.depth-- }()
		o := object{reader: r, site: site, inside: site.Enter()}
		if site.Draft().Modern() {
			return o.modern()
		}
		return o.classic()
	}
	return &Node{Kind: Empty}
}

// shared reads a schema once for all the $refs that point at it.
func (r *reader) shared(site document.Site) *target {
	t := r.targets[site.Value]
	if t != nil {
		return t
	}
	t = &target{}
	r.targets[site.Value] = t
	t.node = r.schema(site)
	for _, ref := range t.waiting {
		ref.Inner = t.node
	}
	return t
}

// charge counts bytes that are read, or parts that are copied, for a $ref.
func (r *reader) charge(site document.Site, work int) {
	if r.work += work; r.work > 3*r.set.Size+spareWork {
		r.fail(site, site.Value, "the targets of the $refs overlap too much; move them to the root's definitions")
	}
}

// object is a JSON object that is being read as a schema.
type object struct {
	*reader
	// inside is site with its own id in force.
	site, inside document.Site
}

func (o *object) child(v jsontree.Value) *Node { return o.schema(o.inside.At(v)) }

func (o *object) part(kind Kind) *Node { return o.node(kind, o.site) }

// ref leaves Inner nil if the Ref lies inside its own target.
func (o *object) ref(v jsontree.Value) *Node {
	n := o.part(Ref)
	n.digest, n.Distinct = hashValue(v), o.site.Draft().Modern()
	if o.err != nil {
		return n
	}
	site, err := o.set.Resolve(o.inside, v)
	if err != nil {
		o.err = err
		return n
	}
	if o.targets[site.Value] == nil {
		o.charge(site, site.End()-site.Start())
	}
	t := o.shared(site)
	if n.Inner = t.node; t.node == nil {
		o.recursive, t.waiting = true, append(t.waiting, n)
	}
	return n
}
