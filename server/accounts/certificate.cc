#include "server/accounts/certificate.h"

#include <ifaddrs.h>
#include <netdb.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "server/system/state_folder.h"

namespace graphinfo {
namespace {

template <typename T, auto kFree>
using Owned = std::unique_ptr<T, decltype([](T* own) { kFree(own); })>;
using Bio = Owned<BIO, BIO_free>;
using Key = Owned<EVP_PKEY, EVP_PKEY_free>;
using Signed = Owned<X509, X509_free>;

bool IsNumeric(const std::string& name) {
  return Owned<ASN1_OCTET_STRING, ASN1_OCTET_STRING_free>(
             a2i_IPADDRESS(name.c_str())) != nullptr;
}

std::set<std::string> OwnNames() {
  std::set<std::string> names = {"localhost", "127.0.0.1", "::1", HostName()};
  ifaddrs* all = nullptr;
  if (getifaddrs(&all) != 0) return names;
  for (const ifaddrs* own = all; own != nullptr; own = own->ifa_next) {
    std::array<char, NI_MAXHOST> text{};
    if (own->ifa_addr != nullptr &&
        getnameinfo(own->ifa_addr, sizeof(sockaddr_in6), text.data(),
                    text.size(), nullptr, 0, NI_NUMERICHOST) == 0 &&
        IsNumeric(text.data()))
      names.insert(text.data());
  }
  freeifaddrs(all);
  return names;
}

std::string TextOf(const Bio& bio) {
  char* bytes = nullptr;
  const long size = BIO_get_mem_data(bio.get(), &bytes);
  return {bytes, static_cast<size_t>(size)};
}

absl::Status Make(const TlsOptions& options, const Certificate& files) {
  constexpr long kDay = 24 * 3600;
  std::set<std::string> names = OwnNames();
  for (const std::string& name : options.names) {
    if (!IsNumeric(name) && !std::ranges::all_of(name, [](char c) {
          return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '_';
        }))
      return Invalid("tls-name: \"", name, "\" is no host name or address");
    names.insert(name);
  }
  const std::string subjects =
      absl::StrJoin(names, ",", [](std::string* out, const std::string& name) {
        absl::StrAppend(out, IsNumeric(name) ? "IP:" : "DNS:", name);
      });
  const Key key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  const Signed made(X509_new());
  X509* x = made.get();
  const Owned<BIGNUM, BN_free> serial(BN_new());
  const Owned<X509_EXTENSION, X509_EXTENSION_free> extension(
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name,
                          subjects.c_str()));
  const Bio chain(BIO_new(BIO_s_mem()));
  const Bio secret(BIO_new(BIO_s_mem()));
  const bool ok =
      key && extension && X509_set_version(x, X509_VERSION_3) == 1 &&
      BN_rand(serial.get(), 127, BN_RAND_TOP_ANY, BN_RAND_BOTTOM_ANY) == 1 &&
      BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(x)) != nullptr &&
      X509_gmtime_adj(X509_getm_notBefore(x), -kDay) != nullptr &&
      X509_gmtime_adj(X509_getm_notAfter(x), 3650 * kDay) != nullptr &&
      X509_NAME_add_entry_by_txt(
          X509_get_subject_name(x), "CN", MBSTRING_ASC,
          reinterpret_cast<const unsigned char*>("graphinfo"), -1, -1,
          0) == 1 &&
      X509_set_issuer_name(x, X509_get_subject_name(x)) == 1 &&
      X509_set_pubkey(x, key.get()) == 1 &&
      X509_add_ext(x, extension.get(), -1) == 1 &&
      X509_sign(x, key.get(), EVP_sha256()) > 0 &&
      PEM_write_bio_X509(chain.get(), x) == 1 &&
      PEM_write_bio_PrivateKey(secret.get(), key.get(), nullptr, nullptr, 0,
                               nullptr, nullptr) == 1;
  if (!ok) return absl::InternalError("OpenSSL could not make a certificate");
  RETURN_IF_ERROR(PublishFile(files.key_file, TextOf(secret), true));
  return PublishFile(files.chain_file, TextOf(chain), true);
}

}  // namespace

std::string HostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

absl::StatusOr<Certificate> Certificate::Of(
    const TlsOptions& options, const std::filesystem::path& state_folder) {
  const std::filesystem::path trust = state_folder / kTrustFile;
  const std::filesystem::path folder = trust.parent_path();
  RETURN_IF_ERROR(MakeFolder(folder));
  Certificate files{options.certificate, options.key};
  if (options.certificate.empty()) {
    files = {folder / "certificate.pem", folder / "key.pem"};
    if (access(files.chain_file.c_str(), F_OK) != 0)
      RETURN_IF_ERROR(Make(options, files));
  }
  ASSIGN_OR_RETURN(files.chain, ReadFile(files.chain_file));
  ASSIGN_OR_RETURN(files.key, ReadFile(files.key_file));
  const Signed own(
      PEM_read_bio_X509(Bio(BIO_new_mem_buf(files.chain.c_str(), -1)).get(),
                        nullptr, nullptr, nullptr));
  std::string no_password;
  const Key key(
      PEM_read_bio_PrivateKey(Bio(BIO_new_mem_buf(files.key.c_str(), -1)).get(),
                              nullptr, nullptr, no_password.data()));
  if (!own || !key || X509_check_private_key(own.get(), key.get()) != 1)
    return Invalid(
        files.chain_file.string(), " and ", files.key_file.string(),
        " are not a PEM certificate and its key, without a password");
  if (X509_cmp_current_time(X509_get0_notAfter(own.get())) < 0)
    return Invalid(
        files.chain_file.string(),
        " has expired; replace it, or remove it if the server made it");
  for (const std::string& name : options.names) {
    if (X509_check_host(own.get(), name.c_str(), 0, 0, nullptr) != 1 &&
        X509_check_ip_asc(own.get(), name.c_str(), 0) != 1)
      return Invalid(
          files.chain_file.string(), " is not for ", name,
          "; if the server made it, remove it, and invite the users again");
  }
  if (X509_self_signed(own.get(), 1) != 1) {
    Remove(trust);
    return files;
  }
  // The file of the chain may hold the key too.
  const Bio shown(BIO_new(BIO_s_mem()));
  PEM_write_bio_X509(shown.get(), own.get());
  RETURN_IF_ERROR(UpdateFile(trust, TextOf(shown)));
  return files;
}

}  // namespace graphinfo
