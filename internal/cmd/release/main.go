// Command release builds the archives of a release, and their checksums.
//
//	go run ./internal/cmd/release -version v1.2.3
//
// Run it at the top of a checkout. The same checkout and toolchain give the same
// bytes.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const allTargets = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"

var versionPattern = regexp.MustCompile(`^v\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`)

func main() {
	version := flag.String("version", "", "the release, such as v1.2.3")
	out := flag.String("out", "dist", "the `folder` for the archives")
	targets := flag.String("targets", allTargets, "the systems to build for")
	flag.Parse()
	if err := release(*version, *out, strings.Split(*targets, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(version, out string, targets []string) error {
	if !versionPattern.MatchString(version) {
		return errors.New("give a version such as -version v1.2.3")
	}
	documents, err := readDocuments()
	if err != nil {
		return fmt.Errorf("%w; run this at the top of a checkout", err)
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var checksums []byte
	for _, target := range targets {
		name, archive, err := buildArchive(version, target, documents)
		if err == nil {
			err = os.WriteFile(filepath.Join(out, name), archive, 0o644)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "checksums.txt"), checksums, 0o644)
}

// readDocuments reads the licence and the manual.
func readDocuments() ([]file, error) {
	pages, _ := filepath.Glob(filepath.Join("docs", "*.*"))
	var files []file
	for _, path := range append([]string{"LICENSE", "README.md"}, pages...) {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file{filepath.ToSlash(path), 0o644, data})
	}
	return files, nil
}

func buildArchive(version, target string, documents []file) (name string, archive []byte, err error) {
	system, architecture, _ := strings.Cut(target, "/")
	scratch, err := os.MkdirTemp("", "registry-release")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(scratch)
	program, ending, pack := "registry", ".tar.gz", packTar
	if system == "windows" {
		program, ending, pack = "registry.exe", ".zip", packZip
	}
	path := filepath.Join(scratch, program)
	build := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w -X main.version="+version, "-o", path, "./cmd/registry")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+architecture), os.Stderr
	if err := build.Run(); err != nil {
		return "", nil, err
	}
	binary, err := os.ReadFile(path)
	if err != nil {
		return "", nil, err
	}
	notices, err := gatherNotices(build.Env)
	if err != nil {
		return "", nil, err
	}
	archive, err = pack(append([]file{{program, 0o755, binary}, {"THIRD-PARTY-NOTICES", 0o644, notices}}, documents...))
	return fmt.Sprintf("registry_%s_%s_%s%s", strings.TrimPrefix(version, "v"), system, architecture, ending), archive, err
}
