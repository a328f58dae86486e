package compat

import "slices"

// Warnings lists the warnings that a schema brings: those about the schema itself, and
// those about its changes from the versions that the level covers, each ID once per path.
// It leaves out what was already true of the latest version. At level NONE it compares
// with the latest version, as BACKWARD does.
func Warnings(schema Schema, h History, normalize bool) ([]Warning, error) {
	h, err := h.validated()
	if err != nil {
		return nil, err
	}
	explainer, ok := schema.(Explainer)
	if !ok {
		return nil, nil
	}
	options := LintOptions{First: len(h.Versions) == 0, Normalize: normalize, Level: h.Level, Lenient: h.Lenient}
	if !options.First && sameFormat(schema, h.Versions[0].Schema) {
		options.Previous = &Baseline{Schema: h.Versions[0].Schema, Refused: h.Refused}
	}
	all := explainer.Lint(options)

	unenforced := h.Level == None
	if unenforced {
		h.Level = Backward
	}
	type warningKey struct{ id, path string }
	seen := map[warningKey]bool{}
	for i, old := range h.covered() {
		if !sameFormat(schema, old.Schema) {
			continue
		}
		for _, direction := range h.Level.Directions() {
			comparison := h.comparison(old, direction)
			comparison.Unenforced = unenforced
			found, err := explainer.Warn(comparison)
			if err == nil && i > 0 {
				found, err = h.withoutThoseOfLatest(found, comparison)
			}
			if err != nil {
				return nil, err
			}
			for _, warning := range found {
				key := warningKey{id: warning.ID, path: warning.Path}
				if seen[key] {
					continue
				}
				seen[key] = true
				warning.Direction = direction
				warning.Version = old.Number
				all = append(all, warning)
			}
		}
	}
	return all, nil
}

// withoutThoseOfLatest drops the warnings that the latest version gets from the same
// comparison. At a transitive level, every later version would otherwise repeat them.
func (h History) withoutThoseOfLatest(found []Warning, c Comparison) ([]Warning, error) {
	latest, ok := h.Versions[0].Schema.(Explainer)
	if !ok || len(found) == 0 {
		return found, nil
	}
	earlier, err := latest.Warn(c)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(found, func(w Warning) bool {
		same := func(other Warning) bool {
			return other.ID == w.ID && other.Path == w.Path && other.Message == w.Message
		}
		return slices.ContainsFunc(earlier, same) && !h.refuses(w)
	}), nil
}

// refuses reports whether a warning, or one that is folded into it, counts as a finding.
func (h History) refuses(warning Warning) bool {
	for w := &warning; w != nil; w = w.Folded {
		if slices.Contains(h.Refused, w.ID) {
			return true
		}
	}
	return false
}
