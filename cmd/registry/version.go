package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is stamped into a release with -ldflags "-X main.version=...".
var version string

// release is the stamped version, else the module's, which go install records.
func release() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" && build.Main.Version != "(devel)" {
		return build.Main.Version
	}
	return "devel"
}

type versionCommand struct{}

func (*versionCommand) examples() string { return "registry version" }

func (*versionCommand) Run(_ context.Context, std streams) error {
	_, err := fmt.Fprintf(std.out, "registry %s (%s, %s/%s)\n", release(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
