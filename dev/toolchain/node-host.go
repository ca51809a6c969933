// A small pulumi-language-nodejs, for a Pulumi that is built from source: the released host is not a fetchable Go
// module. It only starts the Node SDK's own runners, so the engine, the SDK and the provider are the real ones.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

// The runner's exit code once it has reported the error itself.
const alreadyReported = 32

type host struct {
	rpc.UnimplementedLanguageRuntimeServer
	engine string
}

func (h *host) Handshake(_ context.Context, request *rpc.LanguageHandshakeRequest) (*rpc.LanguageHandshakeResponse, error) {
	h.engine = request.EngineAddress
	return &rpc.LanguageHandshakeResponse{}, nil
}

func (*host) GetPluginInfo(context.Context, *emptypb.Empty) (*rpc.PluginInfo, error) {
	return &rpc.PluginInfo{}, nil
}

func (*host) GetRequiredPackages(context.Context, *rpc.GetRequiredPackagesRequest) (*rpc.GetRequiredPackagesResponse, error) {
	return &rpc.GetRequiredPackagesResponse{}, nil
}

func (*host) InstallDependencies(request *rpc.InstallDependenciesRequest, server rpc.LanguageRuntime_InstallDependenciesServer) error {
	streams, stdout, stderr, err := rpcutil.MakeInstallDependenciesStreams(server, false)
	if err != nil {
		return err
	}
	defer streams.Close()
	command := exec.CommandContext(server.Context(), "npm", "install", "--no-audit", "--no-fund")
	command.Dir, command.Stdout, command.Stderr = request.Info.ProgramDirectory, stdout, stderr
	return command.Run()
}

// runner prepares one of the SDK's runners, found as Node would find it from the program's folder.
func runner(ctx context.Context, name string, info *rpc.ProgramInfo, args ...string) (*exec.Cmd, error) {
	for directory := info.ProgramDirectory; ; directory = filepath.Dir(directory) {
		script := filepath.Join(directory, "node_modules", "@pulumi", "pulumi", "cmd", name, "index.js")
		if _, err := os.Stat(script); err == nil {
			command := exec.CommandContext(ctx, "node", append([]string{script}, args...)...)
			command.Env = os.Environ()
			if info.Options.AsMap()["typescript"] != false {
				command.Env = append(command.Env, "PULUMI_NODEJS_TYPESCRIPT=true")
			}
			return command, nil
		}
		if directory == filepath.Dir(directory) {
			return nil, fmt.Errorf("@pulumi/pulumi is not installed for %s", info.ProgramDirectory)
		}
	}
}

func exitCode(command *exec.Cmd) (int, error) {
	var exit *exec.ExitError
	if err := command.Run(); err != nil && !errors.As(err, &exit) {
		return 0, err
	}
	return command.ProcessState.ExitCode(), nil
}

func (h *host) Run(ctx context.Context, request *rpc.RunRequest) (*rpc.RunResponse, error) {
	args := []string{
		"--monitor", request.MonitorAddress, "--engine", h.engine, "--organization", request.Organization,
		"--project", request.Project, "--stack", request.Stack, "--parallel", fmt.Sprint(request.Parallel),
		"--pwd", request.Pwd, "--root-directory", request.Info.RootDirectory,
	}
	if request.DryRun {
		args = append(args, "--dry-run")
	}
	command, err := runner(ctx, "run", request.Info, append(args, request.Info.EntryPoint)...)
	if err != nil {
		return nil, err
	}
	if len(request.Config) > 0 {
		config, _ := json.Marshal(request.Config)
		secretKeys, _ := json.Marshal(append([]string{}, request.ConfigSecretKeys...))
		command.Env = append(command.Env, "PULUMI_CONFIG="+string(config), "PULUMI_CONFIG_SECRET_KEYS="+string(secretKeys))
	}
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	code, err := exitCode(command)
	if code != 0 && code != alreadyReported {
		return &rpc.RunResponse{Error: fmt.Sprintf("Program exited with non-zero exit code: %d", code)}, nil
	}
	return &rpc.RunResponse{Bail: code == alreadyReported}, err
}

func (*host) RunPlugin(request *rpc.RunPluginRequest, server rpc.LanguageRuntime_RunPluginServer) error {
	args := append([]string{request.Info.ProgramDirectory}, request.Args...)
	command, err := runner(server.Context(), "run-plugin", request.Info, args...)
	if err != nil {
		return err
	}
	streams, stdout, stderr, err := rpcutil.MakeRunPluginStreams(server, false)
	if err != nil {
		return err
	}
	defer streams.Close()
	command.Dir, command.Stdout, command.Stderr = request.Pwd, stdout, stderr
	command.Env = append(command.Env, request.Env...)
	code, err := exitCode(command)
	if err != nil {
		return err
	}
	return server.Send(&rpc.RunPluginResponse{Output: &rpc.RunPluginResponse_Exitcode{Exitcode: int32(code)}})
}

// The engine puts its plugins in process groups of their own, so they would outlive it if it were killed.
func exitWithParent() {
	for parent := os.Getppid(); os.Getppid() == parent; {
		time.Sleep(time.Second)
	}
	os.Exit(1)
}

func main() {
	handle, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Init: func(server *grpc.Server) error {
		rpc.RegisterLanguageRuntimeServer(server, &host{engine: os.Args[len(os.Args)-1]})
		return nil
	}})
	if err == nil {
		fmt.Println(handle.Port)
		go exitWithParent()
		err = <-handle.Done
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
