"""Blobs and the vault, on S3."""

from collections.abc import Iterator

from memoryops.platform.aws.clients import Aws


class S3Blobs:
    def __init__(self, aws: Aws, bucket: str) -> None:
        self._aws = aws
        self._bucket = bucket

    def put(self, key: str, data: bytes) -> None:
        with self._aws.calling("s3") as s3:
            s3.put_object(Bucket=self._bucket, Key=key, Body=data)

    def get(self, key: str) -> bytes | None:
        with self._aws.calling("s3") as s3:
            try:
                return bytes(s3.get_object(Bucket=self._bucket, Key=key)["Body"].read())
            except s3.exceptions.NoSuchKey:
                return None

    def delete(self, key: str) -> None:
        with self._aws.calling("s3") as s3:
            s3.delete_object(Bucket=self._bucket, Key=key)

    def keys(self, folder: str) -> Iterator[str]:
        with self._aws.calling("s3") as s3:
            for page in s3.get_paginator("list_objects_v2").paginate(
                Bucket=self._bucket, Prefix=f"{folder}/"
            ):
                yield from (item["Key"] for item in page.get("Contents", ()))


class S3Vault:
    """Object Lock keeps every version, but anyone who may write can add one. So the oldest is read."""

    has_object_lock = True

    def __init__(self, aws: Aws, bucket: str) -> None:
        self._aws = aws
        self._bucket = bucket

    def put(self, folder: str, name: str, data: bytes) -> str:
        key = f"{folder}/{name}"
        with self._aws.calling("s3") as s3:
            put = s3.put_object(Bucket=self._bucket, Key=key, Body=data, ChecksumAlgorithm="SHA256")
        return f"s3://{self._bucket}/{key}?versionId={put['VersionId']}"

    def first(self, folder: str, after: str = "") -> bytes | None:
        with self._aws.calling("s3") as s3:
            within = {"Bucket": self._bucket, "Prefix": f"{folder}/", "MaxKeys": 1}
            if after:
                listed = s3.list_objects_v2(**within, StartAfter=f"{folder}/{after}")
            else:  # By its versions, so that no delete marker can hide the latest.
                listed = s3.list_object_versions(**within)
            found = [
                *listed.get("Contents", ()),
                *listed.get("Versions", ()),
                *listed.get("DeleteMarkers", ()),
            ]
            if not found:
                return None
            key = found[0]["Key"]
            pages = s3.get_paginator("list_object_versions").paginate(Bucket=self._bucket, Prefix=key)
            versions = [
                each["VersionId"] for page in pages for each in page.get("Versions", ()) if each["Key"] == key
            ]
            if not versions:  # Only a delete marker, which nothing of ours made.
                return b""
            return bytes(s3.get_object(Bucket=self._bucket, Key=key, VersionId=versions[-1])["Body"].read())
