package files

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"go.yaml.in/yaml/v3"
)

// bufFile has the keys of buf.yaml and buf.work.yaml, in all versions, that say where the files are.
type bufFile struct {
	// Directories lists the modules of a workspace.
	Directories []string `yaml:"directories"`
	// Modules belongs to v2, and Build to the versions before.
	Modules []struct {
		Path     string   `yaml:"path"`
		Excludes []string `yaml:"excludes"`
	} `yaml:"modules"`
	Build struct {
		Roots    []string `yaml:"roots"`
		Excludes []string `yaml:"excludes"`
	} `yaml:"build"`
	Deps []string `yaml:"deps"`
}

// bufLayout is what the buf files of a folder say together.
type bufLayout struct {
	roots []Root
	// excludes holds names in the folder's file system.
	excludes []string
	// deps holds the modules that the folder takes from a buf registry.
	deps   []string
	faults []error
}

// read adds what the buf files in one directory say, if it has any.
func (b *bufLayout) read(folder Folder, dir string) {
	for _, base := range []string{"buf.work.yaml", "buf.yaml"} {
		source := folder.Path(path.Join(dir, base))
		config, err := readBufFile(folder, source)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			b.faults = append(b.faults, err)
			continue
		}
		roots := append(config.Directories, config.Build.Roots...)
		excludes := config.Build.Excludes
		for _, module := range config.Modules {
			roots = append(roots, module.Path)
			excludes = append(excludes, module.Excludes...)
		}
		if len(roots) == 0 {
			roots = []string{"."}
		}
		for _, root := range roots {
			b.roots = append(b.roots, Root{Dir: folder.Path(path.Join(dir, root)), Source: source})
		}
		for _, excluded := range excludes {
			b.excludes = append(b.excludes, path.Join(dir, excluded))
		}
		b.deps = append(b.deps, config.Deps...)
	}
}

func readBufFile(folder Folder, path string) (bufFile, error) {
	data, err := folder.Bytes(path)
	if err != nil {
		return bufFile{}, err
	}
	var config bufFile
	if err := yaml.Unmarshal(data, &config); err != nil {
		return bufFile{}, &Error{Path: path, Message: fmt.Sprintf("buf's settings cannot be read: %v", err)}
	}
	return config, nil
}
