package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

// gatherNotices joins the licences of the modules that are linked into the
// binary, most of which ask to travel with it.
func gatherNotices(environment []string) ([]byte, error) {
	list := exec.Command("go", "list", "-deps", "-f", `{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{"\n"}}{{end}}{{end}}`, "./cmd/registry")
	list.Env, list.Stderr = environment, os.Stderr
	modules, err := list.Output()
	if err != nil {
		return nil, err
	}
	var notices []byte
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(modules)))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return e.IsDir() || !licenceFile.MatchString(e.Name()) })
		if len(entries) == 0 {
			return nil, fmt.Errorf("%s has no licence file; do not ship it", module)
		}
		for _, entry := range entries {
			text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			notices = fmt.Appendf(notices, "==== %s: %s\n\n%s\n", module, entry.Name(), text)
		}
	}
	return notices, nil
}
