export function download(name: string, parts: BlobPart[]) {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(new Blob(parts)),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
