# shellcheck shell=bash
# Finds nginx, for the test of the sample in deploy/.

# Installing Debian's package would start a server on port 80, so it is only unpacked.
unpack_nginx() {
  rm -rf .cache/nginx
  mkdir -p .cache/nginx
  (cd .cache/nginx && apt-get -qq download nginx && dpkg-deb --extract nginx_*.deb . &&
    usr/sbin/nginx -v) &>/dev/null
}

need_nginx() {
  export PATH="$PATH:/usr/sbin:$PWD/.cache/nginx/usr/sbin"
  if nginx -v &>/dev/null || unpack_nginx; then return; fi
  rm -rf .cache/nginx
  need_tools nginx
}
