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
	// spareWork is how many bytes may be read beyond three times the size of the texts. A
	// schema is read again for each $ref target that contains it, so without a bound
	// nested targets would multiply the work by their depth.
	spareWork = 1 << 20
	// nodesPerPoll is how many nodes are made between two checks for cancellation.
	nodesPerPoll = 1024
)

// Read checks a schema as Confluent does, and makes its graph.
func Read(ctx context.Context, set *document.Set) (*Graph, error) {
	b := builder{ctx: ctx, set: set}
	return b.run()
}

// Traced is a graph that knows where its nodes came from.
type Traced struct {
	*Graph
	Set *document.Set
	// Sites has the JSON object, or boolean, behind each node.
	Sites map[*Node]document.Site

	builder *builder
}

// Definition reads a schema that the root need not refer to. It gives nil for
// one that is not valid.
func (t *Traced) Definition(site document.Site) *Node {
	n := t.builder.shared(site).node
	if t.builder.err != nil {
		t.builder.err = nil
		return nil
	}
	return n
}

// NodeAt is the node that a keyword's subschema was read as. It is nil for one that was
// never read, such as one beside a classic $ref.
func (t *Traced) NodeAt(value jsontree.Value) *Node { return t.builder.children[value] }

// Trace is like [Read], but also records where each node was written. The result holds
// the JSON trees, so it is too large to cache.
func Trace(src compat.Source) (*Traced, error) {
	set, err := document.Open(src)
	if err != nil {
		return nil, err
	}
	b := builder{ctx: context.Background(), set: set, sites: map[*Node]document.Site{}, children: map[jsontree.Value]*Node{}}
	graph, err := b.run()
	return &Traced{Graph: graph, Set: set, Sites: b.sites, builder: &b}, err
}

// builder builds a graph. It keeps its first error and from then on returns empty
// nodes, so its methods need not return errors.
type builder struct {
	ctx context.Context //nolint:containedctx // A reader lives for one call.
	set *document.Set
	// sites records the origin of each node, and children the node of each subschema. They
	// are nil unless the graph is traced.
	sites    map[*Node]document.Site
	children map[jsontree.Value]*Node

	// targets holds the schemas that $refs point at, by their JSON value.
	targets   map[jsontree.Value]*target
	recursive bool
	// depth, work and nodes are counted against maxDepth, spareWork and maxNodes.
	depth, work, nodes int
	err                error
}

// target is a schema that $refs point at. Its node is nil while it is being read. A
// recursive Ref that is met meanwhile is put in waiting, and linked afterwards.
type target struct {
	node    *Node
	waiting []*Node
}

// run reads the root. Only the modern loader shares the root with the $refs to it; the
// classic one reads it again for them.
func (b *builder) run() (*Graph, error) {
	b.targets = map[jsontree.Value]*target{}
	var root *Node
	if b.set.Root.Draft().Modern() {
		root = b.shared(b.set.Root).node
	} else {
		root = b.schema(b.set.Root)
	}
	if b.err != nil {
		return nil, b.err
	}
	return &Graph{Root: root, Recursive: b.recursive}, nil
}

// fail records an error at a value, unless there already is one.
func (b *builder) fail(site document.Site, at jsontree.Value, format string, args ...any) {
	if b.err == nil {
		b.err = site.Errorf(at, format, args...)
	}
}

// node makes a node for a site, and counts it against the limit.
func (b *builder) node(kind Kind, site document.Site) *Node {
	n := &Node{Kind: kind, Offset: -1}
	if site.Document.Main {
		n.Offset = int32(site.Start())
	}
	if kind == Object || kind == Array {
		n.Content = &Content{}
	}
	if b.sites != nil {
		b.sites[n] = site
	}
	b.nodes++
	if b.nodes%nodesPerPoll == 0 && b.err == nil {
		b.err = b.ctx.Err()
	}
	if b.nodes == maxNodes {
		b.fail(site, site.Value, "the schema has more parts than the limit of %d", maxNodes)
	}
	return n
}

// schema reads the value at a site, and gives a sealed node.
func (b *builder) schema(site document.Site) *Node {
	switch {
	case b.err != nil: // Stop descending.
	case site.True():
		return b.node(True, site).seal()
	case site.Kind() == jsontree.Bool:
		return b.node(False, site).seal()
	case site.Kind() != jsontree.Object:
		b.fail(site, site.Value, "a schema must be an object, true or false, but this is %s", site.Kind())
	case b.depth == maxDepth:
		b.fail(site, site.Value, "schemas and their $refs are nested deeper than the limit of %d", maxDepth)
	default:
		b.depth++
		defer func() { b.depth-- }()
		o := object{builder: b, site: site, inside: site.Enter()}
		if site.Draft().Modern() {
			return o.modern()
		}
		return o.classic()
	}
	return &Node{Kind: Empty}
}

// shared reads a schema once for all the $refs that point at it.
func (b *builder) shared(site document.Site) *target {
	t := b.targets[site.Value]
	if t != nil {
		return t
	}
	t = &target{}
	b.targets[site.Value] = t
	t.node = b.schema(site)
	for _, ref := range t.waiting {
		ref.Inner = t.node
	}
	return t
}

// charge counts the bytes that are read or the parts that are copied for a $ref, and
// fails once there are too many. See spareWork.
func (b *builder) charge(site document.Site, work int) {
	b.work += work
	if b.work > 3*b.set.Size+spareWork {
		b.fail(site, site.Value, "the targets of the $refs overlap too much; move them to the root's definitions")
	}
}

// object is a JSON object that is being read as a schema.
type object struct {
	*builder
	// inside is site after [document.Site.Enter].
	site, inside document.Site
}

// child reads a schema that the object holds.
func (o *object) child(v jsontree.Value) *Node {
	n := o.schema(o.inside.At(v))
	if o.children != nil {
		o.children[v] = n
	}
	return n
}

// newPart makes a node for one aspect of the object.
func (o *object) newPart(kind Kind) *Node { return o.node(kind, o.site) }

// ref reads a $ref and its target. If the $ref lies inside its own target, Inner stays
// nil until the target has been read.
func (o *object) ref(v jsontree.Value) *Node {
	n := o.newPart(Ref)
	n.fingerprint = hashValue(v)
	n.Distinct = o.site.Draft().Modern()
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
	n.Inner = t.node
	if t.node == nil {
		o.recursive = true
		t.waiting = append(t.waiting, n)
	}
	return n
}
