#!/bin/sh
# Runs inside a private mount namespace: accounts, sudoers and an sshd that the real machine never sees.
# usage: accounts.sh ROOT PORT FOLDER...   Passwords come on stdin, as chpasswd reads them, up to an empty line.
set -eu
root=$1 port=$2
shift 2
[ "$(readlink /proc/self/ns/mnt)" != "$(readlink /proc/$PPID/ns/mnt)" ] || { echo "not in a namespace" >&2; exit 1; }

# The accounts have to run this Python and this checkout, which may lie under a folder that only root can enter.
number=0
for folder; do
    number=$((number + 1))
    mkdir "$root/kept$number"
    mount --bind "$folder" "$root/kept$number"
done
number=0
for folder; do
    number=$((number + 1))
    above=$folder
    while above=$(dirname "$above") && [ "$above" != / ]; do
        [ ! -d "$above" ] || [ -n "$(find "$above" -maxdepth 0 -perm -o+x)" ] || mount -t tmpfs -o mode=755 none "$above"
    done
    [ -e "$folder" ] || { mkdir -p "$folder" && mount --bind "$root/kept$number" "$folder"; }
    umount "$root/kept$number"
done

mkdir "$root/layers"
mount -t tmpfs none "$root/layers"
mkdir "$root/layers/upper" "$root/layers/work"
mount -t overlay overlay -o "lowerdir=/etc,upperdir=$root/layers/upper,workdir=$root/layers/work" /etc
for folder in /run /var/log /var/mail /var/lib/sudo; do
    [ ! -d "$folder" ] || mount -t tmpfs -o mode=755 none "$folder"
done
printf '127.0.0.1 localhost %s\n' "$(uname -n)" > /etc/hosts

for name in mp-ann mp-bob mp-eve; do
    useradd --create-home --home-dir "$root/$name" --shell /bin/bash "$name"
done
while read -r line && [ -n "$line" ]; do echo "$line"; done | chpasswd
chage --lastday 0 mp-eve
cat > /etc/sudoers <<RULES
Defaults !fqdn, !lecture, timestamp_type=global, secure_path=/usr/sbin:/usr/bin:/sbin:/bin
mp-ann, mp-bob, mp-eve ALL = (ALL) ALL, NOPASSWD: /usr/bin/timeout
RULES

mkdir /run/sshd "$root/mp-ann/.ssh" "$root/mp-bob/.ssh"
ssh-keygen -q -t ed25519 -N '' -f "$root/host-key"
ssh-keygen -q -t ed25519 -N '' -f "$root/mp-ann/.ssh/key"
cp "$root/mp-ann/.ssh/key.pub" "$root/mp-bob/.ssh/authorized_keys"
echo "[127.0.0.1]:$port $(cat "$root/host-key.pub")" > "$root/mp-ann/.ssh/known_hosts"
chown -R mp-ann: "$root/mp-ann"
echo "$(id -u mp-ann) $(id -g mp-ann) $(id -u mp-eve) $(id -g mp-eve)"
exec "$(command -v sshd)" -D -e -f /dev/null -h "$root/host-key" -o "ListenAddress=127.0.0.1:$port" -o StrictModes=no
