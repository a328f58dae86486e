package files

import (
	"os"
	"path/filepath"
)

// Side is one of two directories that hold versions of the same schemas.
type Side struct {
	// Own is the directory of this version, and Other that of the version it is compared with.
	Own, Other string
}

// Includes gives each side its own copy of the directories that -I names. A directory in the other
// side's tree is borrowed, and its counterpart in this side's tree, if there is one, takes its place.
// Otherwise both versions would get the same imports, and a break in those would go unseen.
func (s Side) Includes(dirs []string) (own, borrowed []string) {
	ownTop, otherTop := s.tops()
	for _, dir := range dirs {
		full := absolute(dir)
		// One top may lie inside the other, and then the deeper one has the directory.
		isOwn := within(ownTop, full) && within(otherTop, ownTop)
		if isOwn || !within(otherTop, full) {
			own = append(own, dir)
			continue
		}
		borrowed = append(borrowed, dir)
		below, _ := filepath.Rel(otherTop, full)
		way, _ := filepath.Rel(absolute(s.Own), filepath.Join(ownTop, below))
		counterpart := filepath.Join(s.Own, way)
		// A lone copy in the directory for temporary files has no tree around it.
		if IsDir(counterpart) && absolute(counterpart) != absolute(os.TempDir()) {
			own = append(own, counterpart)
		}
	}
	return own, borrowed
}

// tops cuts off the end that the two paths share: old/proto/shop and new/proto/shop give old and new.
func (s Side) tops() (own, other string) {
	own = absolute(s.Own)
	other = absolute(s.Other)
	for own != other && filepath.Base(own) == filepath.Base(other) && own != filepath.Dir(own) {
		own = filepath.Dir(own)
		other = filepath.Dir(other)
	}
	return own, other
}

// IsDir reports whether a path is a directory on the disk.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
