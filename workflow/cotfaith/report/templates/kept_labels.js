// The labels that a browser keeps between visits. They are in IndexedDB, because Chromium may
// silently give a page that is still loading a localStorage that is empty and is never saved.

const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = reject;
  });

function openDatabase() {
  const request = indexedDB.open("cotfaith");
  request.onupgradeneeded = () => request.result.createObjectStore("labels");
  return resultOf(request);
}

let database;

// Stores and returns `edit` of what is kept, which is null at first. No other tab can come between.
async function editKept(key, edit) {
  database ??= await openDatabase();
  const transaction = database.transaction("labels", "readwrite");
  const store = transaction.objectStore("labels");
  // Pages of 0.1.0 keep their labels in localStorage, under the same key.
  const labels = edit((await resultOf(store.get(key))) ?? JSON.parse(localStorage.getItem(key)));
  store.put(labels, key);
  await new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = reject;
  });
  return labels;
}
