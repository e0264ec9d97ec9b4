package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// exitAlreadyReported is the SDK's exit code for a failure that it has logged itself.
const exitAlreadyReported = 32

// Run runs a Pulumi program to its end.
func (h *host) Run(ctx context.Context, req *rpc.RunRequest) (*rpc.RunResponse, error) {
	nodeArgs, _ := req.Info.Options.AsMap()["nodeargs"].(string)
	cmd := sdkCommand(ctx, req.Info, strings.Fields(nodeArgs), "run", []string{
		"--monitor", req.MonitorAddress,
		"--engine", h.engineAddress,
		"--organization", req.Organization,
		"--project", req.Project,
		"--stack", req.Stack,
		"--root-directory", req.Info.RootDirectory,
		"--pwd", req.Info.ProgramDirectory,
		"--parallel", strconv.Itoa(int(req.Parallel)),
		"--dry-run=" + strconv.FormatBool(req.DryRun),
		req.Info.EntryPoint,
	})
	cmd.Env = slices.Concat(cmd.Env,
		jsonVariable("PULUMI_CONFIG", req.Config),
		jsonVariable("PULUMI_CONFIG_SECRET_KEYS", req.ConfigSecretKeys))
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr

	var exit *exec.ExitError
	switch err := cmd.Run(); {
	case err == nil:
		return &rpc.RunResponse{}, nil
	case errors.As(err, &exit) && exit.ExitCode() == exitAlreadyReported:
		return &rpc.RunResponse{Bail: true}, nil
	default:
		return &rpc.RunResponse{Error: err.Error()}, nil
	}
}
