package main

import (
	"os/exec"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// InstallDependencies runs npm for `pulumi new`, `pulumi install` and `pulumi package add`.
func (*host) InstallDependencies(
	req *rpc.InstallDependenciesRequest, stream rpc.LanguageRuntime_InstallDependenciesServer,
) error {
	streams, stdout, stderr, err := rpcutil.MakeInstallDependenciesStreams(stream, req.IsTerminal)
	if err != nil {
		return err
	}
	defer streams.Close()

	cmd := exec.CommandContext(stream.Context(), "npm", "install", "--loglevel=error")
	cmd.Dir, cmd.Stdout, cmd.Stderr = req.Info.ProgramDirectory, stdout, stderr
	return cmd.Run()
}
