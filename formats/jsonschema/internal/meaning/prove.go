package meaning

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

const (
	// maxExcerpt and maxExcerptBytes bound what the library has to compile.
	maxExcerpt      = 500
	maxExcerptBytes = 256 << 10
	// maxSymbols bounds the values of an enum that the library is given, apart from those
	// that occur in the record.
	maxSymbols = 64
	// stepsPerSchema is about what compiling one schema costs.
	stepsPerSchema = 1000
	excerptURL     = "schema://registry/excerpt"
)

// ErrUnproven is wrapped by the error of [Checker.Prove].
var ErrUnproven = errors.New("the validator gave no verdict")

// Prove has jsonschema/v5 validate a record. It returns the violations if the library
// and the checker both reject the record, and none if both accept it. If either has no
// verdict or they differ, that is an error.
//
// Here the library never sees a user's text. It would refuse many schemas that Confluent
// accepts, resolve $refs differently, and can be made to hang or to overflow the
// stack. It gets an excerpt instead: the schemas that apply to this record, rewritten
// as one flat document, and no way to load anything.
func (c *Checker) Prove(s *Schema, record Value) ([]Violation, error) {
	c.Unsure = false
	a := c.inspect(s, record)
	if c.Unsure || !record.expandable() || len(a.visited) > maxExcerpt {
		return nil, ErrUnproven
	}
	for visited := range a.visited {
		size := len(visited.Names)/4 + len(visited.Required) + len(visited.Patterns) + len(visited.Dependencies)
		c.Spend(stepsPerSchema + size)
	}
	if c.Steps < 0 {
		return nil, ErrUnproven
	}
	e := excerpt{audit: a, numbers: map[*Schema]int{}}
	document := e.document(s)
	if !c.Spend(len(document)) || len(document) > maxExcerptBytes {
		return nil, ErrUnproven
	}
	valid, err := validate(document, record)
	if err == nil && valid != (len(a.violations) == 0) {
		err = ErrUnproven
	}
	return a.violations, err
}

// validate asks the library for its verdict on a record. A panic in the library
// becomes an error.
func validate(schema string, record Value) (valid bool, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", ErrUnproven, cause)
		}
	}()
	compiler := jsonschema.NewCompiler()
	compiler.Draft = jsonschema.Draft2019
	compiler.LoadURL = func(string) (io.ReadCloser, error) { return nil, errors.New("nothing is ever loaded") }
	decoder := json.NewDecoder(strings.NewReader(record.String()))
	decoder.UseNumber()
	var instance any
	decodeErr := decoder.Decode(&instance)
	addErr := compiler.AddResource(excerptURL, strings.NewReader(schema))
	compiled, compileErr := compiler.Compile(excerptURL)
	err = errors.Join(decodeErr, addErr, compileErr)
	if err == nil {
		err = compiled.Validate(instance)
	}
	if err == nil {
		return true, nil
	}
	if _, rejected := errors.AsType[*jsonschema.ValidationError](err); rejected && compileErr == nil {
		return false, nil
	}
	return false, fmt.Errorf("%w: %w", ErrUnproven, err)
}
