// Package compile runs protocompile's full compile over a schema, to learn whether protoc and
// the code generators would take a text that Confluent's looser rules accept.
//
// Two things that a compiler refuses are normal in a registry, and are let through: the option
// map_entry, which serializers write for every map, and imports that no reference provides,
// such as google/api/annotations.proto, together with the custom options that may come from them.
package compile

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/schemaregistry/schema-registry/formats/protobuf/internal/tree"
)

const (
	// MaxBytes bounds the text of a schema and its imports that is compiled. Depth has been
	// bounded when they were parsed.
	MaxBytes = 2 << 20
	// MaxProblems bounds the problems that one compile reports.
	MaxProblems = 200
	// ownName stands for the schema's own file, which has no import path.
	ownName = "(this schema)"
)

// ErrTooLarge says that a schema and its imports have more than [MaxBytes].
var ErrTooLarge = errors.New("too large to compile")

// Problem is one reason why the compiler refuses a schema.
type Problem struct {
	// Import is the path of the file at fault, or empty for the schema's own.
	Import string
	// Offset is the place in the source of that file.
	Offset int32
	// Reason is in the compiler's words.
	Reason string
}

// job is one compile. The compiler calls its methods from several goroutines.
type job struct {
	// files holds the schema and all that it imports by path, and nil for an import that nothing
	// provides.
	files map[string]*tree.File
	// incomplete is set if there is such an import.
	incomplete bool
	size       int

	mu       sync.Mutex
	problems []Problem
}

// Check compiles a linked file with its imports, and lists what the compiler objects to. It
// reads nothing but the texts that the file is linked to. The only error is [ErrTooLarge].
func Check(f *tree.File) ([]Problem, error) {
	j := &job{files: map[string]*tree.File{}}
	j.gather(ownName, f)
	if j.size > MaxBytes {
		return nil, ErrTooLarge
	}
	compiler := protocompile.Compiler{
		Resolver:       protocompile.WithStandardImports(protocompile.ResolverFunc(j.resolve)),
		Reporter:       reporter.NewReporter(j.report, nil),
		MaxParallelism: 1,
	}
	_, err := compiler.Compile(context.Background(), ownName)

	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.problems) == 0 && err != nil {
		return []Problem{{Reason: err.Error()}}, nil
	}
	problems := slices.Clone(j.problems)
	if j.incomplete {
		// An imported file may fail only because its own imports are not here.
		problems = slices.DeleteFunc(problems, func(p Problem) bool { return p.Import != "" })
	}
	return problems, nil
}

// gather adds a file and all that it imports to the job. f is nil if nothing provides the path.
func (j *job) gather(path string, f *tree.File) {
	if _, known := j.files[path]; known {
		return
	}
	j.files[path] = f
	if f == nil {
		j.incomplete = true
		return
	}
	j.size += len(f.Source)
	for _, i := range f.Imports {
		j.gather(i.Path, i.File)
	}
}

// resolve hands the compiler the file of an import path.
func (j *job) resolve(path string) (protocompile.SearchResult, error) {
	f := j.files[path]
	isStandard := f != nil && f.Builtin && f.Source == ""
	switch {
	case isStandard, f == nil && path == "google/protobuf/descriptor.proto":
		// The compiler has its own copy, and asks for descriptor.proto even if nothing imports it.
		return protocompile.SearchResult{}, fs.ErrNotExist
	case f == nil:
		return protocompile.SearchResult{Source: strings.NewReader("")}, nil
	}
	// Parsing stops at the first syntax error, since the parser can panic while it recovers.
	node, err := parser.Parse(path, strings.NewReader(withoutByteOrderMark(f.Source)), reporter.NewHandler(nil))
	if problem, ok := errors.AsType[reporter.ErrorWithPos](err); ok {
		return protocompile.SearchResult{}, errors.Join(err, j.report(problem))
	} else if err != nil {
		return protocompile.SearchResult{}, err
	}
	// The errors of this step reach j.report, and the result can be linked in spite of them.
	parsed, _ := parser.ResultFromAST(node, true, reporter.NewHandler(reporter.NewReporter(j.report, nil)))
	j.dropToleratedOptions(parsed.FileDescriptorProto().ProtoReflect())
	return protocompile.SearchResult{ParseResult: parsed}, nil
}

// withoutByteOrderMark replaces a leading byte-order mark with as many spaces. The compiler
// would drop it, which shifts the offsets of its errors.
func withoutByteOrderMark(source string) string {
	if rest, found := strings.CutPrefix(source, "\uFEFF"); found {
		return "   " + rest
	}
	return source
}

// report records a problem, and stops the compiler once there are enough.
func (j *job) report(err reporter.ErrorWithPos) error {
	reason := err.Unwrap().Error()
	if strings.Contains(reason, "map_entry option should not be set") {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.problems) == MaxProblems {
		return err
	}
	problem := Problem{Offset: int32(err.GetPosition().Offset), Reason: reason}
	if name := err.GetPosition().Filename; name != ownName {
		problem.Import = name
	}
	j.problems = append(j.problems, problem)
	return nil
}

// dropToleratedOptions removes the options that are let through from a descriptor, at any depth.
func (j *job) dropToleratedOptions(m protoreflect.Message) {
	m.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil:
		case field.Name() == "uninterpreted_option":
			j.filterOptions(value.List())
		case field.IsList():
			for i := range value.List().Len() {
				j.dropToleratedOptions(value.List().Get(i).Message())
			}
		default:
			j.dropToleratedOptions(value.Message())
		}
		return true
	})
}

// filterOptions removes map_entry from a list of options, and the custom options too if an
// import is missing.
func (j *job) filterOptions(options protoreflect.List) {
	kept := 0
	for i := range options.Len() {
		option, _ := options.Get(i).Message().Interface().(*descriptorpb.UninterpretedOption)
		name := option.GetName()[0]
		tolerated := name.GetNamePart() == "map_entry" || (name.GetIsExtension() && j.incomplete)
		if !tolerated {
			options.Set(kept, options.Get(i))
			kept++
		}
	}
	options.Truncate(kept)
}
