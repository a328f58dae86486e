package manifest

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// cover finds short entries whose globs match all the wanted files and none of the others. All names
// end in suffix, such as "*.json". It takes one glob with exclusions, or else covers each subfolder by itself.
func cover(wanted, others []string, suffix string) []entry {
	dir := commonDir(wanted)
	others = below(dir, others)
	whole := []entry{{Files: path.Join(escapeGlob(dir), "**", suffix), Exclude: exclusions(dir, wanted, others)}}
	if len(others) == 0 {
		return whole
	}

	var split []entry
	byChild := groupByChild(dir, wanted)
	for _, child := range slices.Sorted(maps.Keys(byChild)) {
		if child != dir {
			split = append(split, cover(byChild[child], others, suffix)...)
			continue
		}
		beside := groupByChild(dir, others)[dir]
		own := []entry{{Files: path.Join(escapeGlob(dir), suffix), Exclude: exclusions(dir, wanted, beside)}}
		var oneByOne []entry
		for _, name := range byChild[dir] {
			oneByOne = append(oneByOne, entry{Files: escapeGlob(name)})
		}
		split = append(split, shorter(own, oneByOne)...)
	}
	// On a tie the narrower globs win, since they are less likely to match a stranger later.
	return shorter(split, whole)
}

// shorter returns the entries that take fewer lines, or on a tie the first.
func shorter(a, b []entry) []entry {
	lines := func(entries []entry) (n int) {
		for _, e := range entries {
			n += 2 + len(e.Exclude) + min(len(e.Exclude), 1)
		}
		return n
	}
	if lines(b) < lines(a) {
		return b
	}
	return a
}

// exclusions lists globs for the others: a whole folder where it holds nothing wanted, an ending
// such as ".example.json" or a base name that several of them share, or else the file.
func exclusions(dir string, wanted, others []string) []string {
	wantedDirs := map[string]bool{dir: true}
	wantedBases := map[string]bool{}
	wantedEndings := map[string]bool{}
	for _, name := range wanted {
		wantedBases[path.Base(name)] = true
		wantedEndings[doubleExtension(name)] = true
		for parent := path.Dir(name); !wantedDirs[parent]; parent = path.Dir(parent) {
			wantedDirs[parent] = true
		}
	}
	counts := map[string]int{}
	endingCounts := map[string]int{}
	for _, name := range others {
		counts[path.Base(name)]++
		endingCounts[doubleExtension(name)]++
	}
	globs := map[string]bool{}
	for _, name := range others {
		base := path.Base(name)
		ending := doubleExtension(name)
		top := name
		for !wantedDirs[path.Dir(top)] {
			top = path.Dir(top)
		}
		switch {
		case ending != "" && endingCounts[ending] > 1 && !wantedEndings[ending]:
			globs["**/*"+escapeGlob(ending)] = true
		case top != name:
			globs[escapeGlob(top)+"/**"] = true
		case counts[base] > 1 && !wantedBases[base]:
			globs["**/"+escapeGlob(base)] = true
		default:
			globs[escapeGlob(name)] = true
		}
	}
	return slices.Sorted(maps.Keys(globs))
}

// doubleExtension is the last two extensions of a name, or empty if it has fewer.
func doubleExtension(name string) string {
	last := path.Ext(name)
	if inner := path.Ext(strings.TrimSuffix(name, last)); inner != "" {
		return inner + last
	}
	return ""
}

// groupByChild sorts the files under a folder by the subfolder that holds them. Its own files are under its own name.
func groupByChild(dir string, names []string) map[string][]string {
	groups := map[string][]string{}
	for _, name := range names {
		child := path.Dir(name)
		for child != dir && path.Dir(child) != dir {
			child = path.Dir(child)
		}
		groups[child] = append(groups[child], name)
	}
	return groups
}

func commonDir(names []string) string {
	dir := path.Dir(names[0])
	for len(below(dir, names)) < len(names) {
		dir = path.Dir(dir)
	}
	return dir
}

func below(dir string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return dir != "." && !strings.HasPrefix(name, dir+"/") })
}
