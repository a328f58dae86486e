package registry

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/schemaregistry/schema-registry/compat"
	"github.com/schemaregistry/schema-registry/internal/model/errcode"
	"github.com/schemaregistry/schema-registry/internal/schema/check"
	"github.com/schemaregistry/schema-registry/storage"
)

// Config is what a registry is made of.
type Config struct {
	Store   *storage.Store
	Formats []compat.Format
	Limits  Limits
	Hooks   Hooks
	Conduct Conduct
	// WholeConfigs stores configs in the one form that the first release reads.
	WholeConfigs bool
}

// Conduct holds the rules that an operator sets at start-up. They are not stored, and no request changes them.
type Conduct struct {
	// DefaultLevel applies where the config in force has no level. If it is empty, that is BACKWARD.
	DefaultLevel compat.Level
	// ImmutableModes refuses to set or delete a mode.
	ImmutableModes bool
	// RejectEmptySubjects refuses schemas under a context's empty name, such as ":.eu:".
	RejectEmptySubjects bool
	// DisabledTypes names the formats that take no new schema. Their stored versions stay readable.
	DisabledTypes []string
}

// Limits bounds what one request may ask for. A zero field means its default.
type Limits struct {
	// SchemaBytes bounds a schema's text with its metadata and rules.
	SchemaBytes int
	// References bounds the closure of a schema's references.
	References int
	// Steps is the work budget of one compatibility check.
	Steps int
}

// The default limits.
const (
	DefaultSchemaBytes = 4 << 20
	DefaultReferences  = 1000
)

// Registry applies the rules to a store. It is safe for concurrent use.
type Registry struct {
	store   *storage.Store
	formats []compat.Format
	limits  Limits
	hooks   Hooks
	conduct Conduct
	parses  *parseCache

	wholeConfigs bool
}

// New makes a registry. The store stays the caller's to close.
func New(c Config) *Registry {
	return &Registry{
		store:   c.Store,
		formats: c.Formats,
		hooks:   c.Hooks,
		conduct: c.Conduct,
		parses:  newParseCache(),
		limits: Limits{
			SchemaBytes: cmp.Or(c.Limits.SchemaBytes, DefaultSchemaBytes),
			References:  cmp.Or(c.Limits.References, DefaultReferences),
			Steps:       cmp.Or(c.Limits.Steps, check.DefaultSteps),
		},
		wholeConfigs: c.WholeConfigs,
	}
}

// EnabledFormats lists the formats that a new schema may have.
func (r *Registry) EnabledFormats() []compat.Format {
	return slices.DeleteFunc(slices.Clone(r.formats), func(f compat.Format) bool { return r.requireEnabled(f.Name()) != nil })
}

// Types lists the names of the enabled formats.
func (r *Registry) Types() []string {
	var names []string
	for _, format := range r.EnabledFormats() {
		names = append(names, format.Name())
	}
	return names
}

// requireEnabled refuses a format that the operator has not turned on.
func (r *Registry) requireEnabled(name string) error {
	if !slices.Contains(r.conduct.DisabledTypes, name) {
		return nil
	}
	return errcode.InvalidSchema.Errorf("This registry takes no new schemas of the type %s. Start it with --enable-%s.", name, strings.ToLower(name))
}

func (r *Registry) format(name string) (compat.Format, error) {
	for _, format := range r.formats {
		if format.Name() == name {
			return format, nil
		}
	}
	return nil, errcode.InvalidSchema.Errorf("%.80q is not a schemaType; use one of %s.", name, strings.Join(r.Types(), ", "))
}

// Budget is the work that one check may do.
func (r *Registry) Budget(ctx context.Context) *compat.Budget {
	return compat.NewBudget(ctx, r.limits.Steps)
}

// View is the registry at one revision, as one caller may see it. It is valid
// only inside the function that it was given to.
type View struct {
	// Records is the snapshot itself, which checks no permissions.
	Records *storage.Snapshot

	registry *Registry
	ctx      context.Context // A view lives for one call.
	caller   Caller
	// memo is nil outside a write.
	memo memo
	// inWriter is set during the run of a write that all other writes wait for.
	inWriter bool
	// changes has those that [View.ChangeOf] has decoded.
	changes map[uint64]indexedChange
	// marks has the sensitive properties of the scopes that [View.markedWithin] has searched.
	marks map[Subject]map[string]bool
}

// Context is that of the request.
func (v *View) Context() context.Context { return v.ctx }

// Budget is the work that one check may do.
func (v *View) Budget() *compat.Budget { return v.registry.Budget(v.ctx) }

// AsOf is the same view at an earlier revision.
func (v *View) AsOf(revision uint64) (*View, error) {
	then, err := v.Records.AsOf(revision)
	if err != nil {
		return nil, errcode.RevisionNotFound.Errorf(
			"There is no revision %d yet; the latest is %d.",
			v.Records.PublicRevision(revision), v.Records.PublicRevision(v.Records.Revision()))
	}
	past := *v
	past.Records = then
	past.changes = nil
	past.marks = nil
	return &past, nil
}

// For is the same view as another caller may see it.
func (v *View) For(caller Caller) *View {
	other := *v
	other.caller = caller
	return &other
}

// Tx is a view that can write, and shows its own writes.
type Tx struct {
	*View
	// Records is the write itself, which checks no permissions.
	Records *storage.Tx

	// judged holds the versions that this write has registered with a verdict.
	judged map[storage.VersionKey]bool
}

// Judged reports whether this write has registered a version with a verdict, as opposed to
// importing or restoring it.
func (tx *Tx) Judged(version storage.VersionKey) bool { return tx.judged[version] }

func (tx *Tx) noteJudged(version storage.VersionKey) {
	if tx.judged == nil {
		tx.judged = map[storage.VersionKey]bool{}
	}
	tx.judged[version] = true
}

// Read calls fn with the latest view. Keep fn short, and off any socket.
func (r *Registry) Read(ctx context.Context, fn func(*View) error) error {
	return r.store.View(ctx, func(snapshot *storage.Snapshot) error {
		return fn(&View{Records: snapshot, registry: r, ctx: ctx, caller: CallerOf(ctx)})
	})
}

// Intent describes a write for the history.
type Intent struct {
	// Action is a short verb, such as "register".
	Action  string
	Message string
	// Lane names what the write competes for, usually its subject. Writes with the
	// same lane take turns.
	Lane string
}

// Write makes what fn does durable as one change, and returns its revision, or
// 0 if fn changed nothing.
func (r *Registry) Write(ctx context.Context, intent Intent, fn func(*Tx) error) (uint64, error) {
	write := storage.Write{
		Intent: storage.Intent{Actor: CallerOf(ctx).Name, Action: intent.Action, Message: intent.Message},
		Lane:   intent.Lane,
	}
	return r.store.Update(ctx, write, r.withTx(ctx, func(tx *Tx) error {
		if err := fn(tx); err != nil {
			return err
		}
		for _, admit := range r.hooks.Admissions {
			if err := admit(tx, intent); err != nil {
				return err
			}
		}
		return nil
	}))
}

// DryRun runs a write's function once and returns its edits, writing nothing.
func (r *Registry) DryRun(ctx context.Context, fn func(*Tx) error) ([]storage.Edit, error) {
	return r.store.Rehearse(ctx, r.withTx(ctx, fn))
}

// withTx adapts a write's function to the store. All runs of the result share one memo.
func (r *Registry) withTx(ctx context.Context, fn func(*Tx) error) func(*storage.Tx) error {
	remembered := memo{}
	return func(records *storage.Tx) error {
		view := &View{
			Records:  records.Snapshot,
			registry: r,
			ctx:      ctx,
			caller:   CallerOf(ctx),
			memo:     remembered,
			inWriter: records.InWriter(),
		}
		return fn(&Tx{View: view, Records: records})
	}
}

// MayHaveOldNodes reports whether a node of the first release may be following this registry's cluster.
func (v *View) MayHaveOldNodes() bool { return v.registry.wholeConfigs }
