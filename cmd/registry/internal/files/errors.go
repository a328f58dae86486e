package files

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// Errors is all the faults of some files, so that they can be mended in one go.
type Errors []error

// Join is [errors.Join] for the faults of files. It flattens lists, and drops repeats.
func Join(faults ...error) error {
	var all Errors
	seen := map[string]bool{}
	for _, fault := range faults {
		list := Errors{fault}
		if nested, ok := fault.(Errors); ok { //nolint:errorlint // A wrapped list keeps its wrapper's words.
			list = nested
		}
		for _, err := range list {
			if err != nil && !seen[err.Error()] {
				seen[err.Error()] = true
				all = append(all, err)
			}
		}
	}
	if len(all) == 0 {
		return nil
	}
	return all
}

// Unwrap leads to each fault, most of which are an [*Error], and then to each line of advice
// on how to vendor missing imports.
func (e Errors) Unwrap() []error {
	lines := slices.Clone(e)
	for _, err := range e {
		if located, ok := errors.AsType[*Error](err); ok && located.vendorable {
			for _, advice := range vendoringAdvice(located.modules) {
				lines = append(lines, errors.New(advice))
			}
			break
		}
	}
	return lines
}

// Error lists the faults and the advice, one to a line.
func (e Errors) Error() string { return errors.Join(e.Unwrap()...).Error() }

// Missing reports whether any of the faults is a name that no file has.
func (e Errors) Missing() bool {
	return slices.ContainsFunc(e, func(err error) bool {
		located, ok := errors.AsType[*Error](err)
		return ok && located.Missing
	})
}

// vendoringAdvice gives a command for each module that buf.yaml depends on, or else an example.
func vendoringAdvice(modules []string) []string {
	if len(modules) == 0 {
		return []string{"Copy the imports of other projects into the repository, as `buf export MODULE --output vendor` does."}
	}
	lines := []string{"Copy the modules that buf.yaml depends on into the repository:"}
	for _, module := range slices.Compact(slices.Sorted(slices.Values(modules))) {
		// The command is meant to be pasted, so a name that a shell would interpret is left out.
		if modulePattern.MatchString(module) {
			lines = append(lines, fmt.Sprintf("  buf export %s --output vendor", module))
		}
	}
	return lines
}

var modulePattern = regexp.MustCompile(`^\w[\w./:-]*$`)
