"""One command on a target, with its pinned host key and none of this machine's own SSH settings."""

import asyncio
import socket

import asyncssh
from django.core.exceptions import ValidationError

from approvals.targets.models import Target
from policies.outbound import OutboundError, Unreachable, check_address

CONNECT_SECONDS = 15
MOST_OUTPUT = 2**16


def validate_keys(host_key: str, private_key: str) -> None:
    try:
        _pinned(host_key)
    except ValueError:
        raise ValidationError({"host_key": "Expected a public key, such as “ssh-ed25519 AAAA…”."}) from None
    try:
        asyncssh.import_private_key(private_key)
    except ValueError:
        raise ValidationError({"private_key": "Expected a private key with no passphrase."}) from None


def _pinned(line: str) -> asyncssh.SSHKey:
    """Also takes a line of ssh-keyscan, which starts with the host."""
    words = line.split()
    return asyncssh.import_public_key(" ".join(words[len(words) > 2 and words[2].startswith("AAAA") :]))


async def run(target: Target, command: str, seconds: float) -> tuple[int, str]:
    """The exit status and the output. `Unreachable` and `Refused` mean that the command was not sent."""
    connection = await _connect(target)
    try:
        async with asyncio.timeout(seconds):
            process = await connection.create_process(
                command, stdin=asyncssh.DEVNULL, stderr=asyncssh.STDOUT, encoding=None
            )
            output = b""
            while chunk := await process.stdout.read(MOST_OUTPUT):
                output += chunk[: MOST_OUTPUT - len(output)]
            await process.wait_closed()
    except TimeoutError:
        raise OutboundError(f"The command did not end within {seconds:.0f} seconds.") from None
    except (asyncssh.Error, OSError) as error:
        raise OutboundError(f"The connection to {target.host} broke off ({type(error).__name__}).") from None
    finally:
        connection.close()
    if process.exit_status is None:
        raise OutboundError(f"The connection to {target.host} closed before the command's exit status came.")
    return process.exit_status, output.decode(errors="replace")


async def _connect(target: Target) -> asyncssh.SSHClientConnection:
    where, cause = f"{target.host}:{target.port}", "no address"
    for address in await _addresses(target):
        check_address(address)  # and that very address is dialled, so no second DNS answer can change it
        try:
            return await asyncssh.connect(
                address,
                target.port,
                username=target.username,
                known_hosts=([_pinned(target.host_key)], [], []),
                client_keys=[asyncssh.import_private_key(target.private_key)],
                preferred_auth="publickey",
                config=None,
                agent_path=None,
                gss_host=None,
                x509_trusted_certs=None,
                connect_timeout=CONNECT_SECONDS,
            )
        except asyncssh.HostKeyNotVerifiable:
            raise Unreachable(f"The host key of {where} is not the pinned one, so nothing was sent.") from None
        except asyncssh.PermissionDenied:
            raise Unreachable(f"{where} does not accept the key of {target.username}.") from None
        except (asyncssh.Error, OSError) as error:
            cause = str(error) or type(error).__name__
    raise Unreachable(f"Cannot connect to {where} ({cause}).")


async def _addresses(target: Target) -> list[str]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(target.host, target.port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Unreachable(f"The name {target.host} does not resolve.") from None
    return [str(address[0]) for *_, address in found]
