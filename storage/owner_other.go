//go:build !unix

package storage

import "io/fs"

// copyOwner has nothing to do where a file inherits its folder's rights.
func copyOwner(string, fs.FileInfo) error { return nil }
